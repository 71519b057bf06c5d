first_train() { trains | sed -n 1p; }
expect "08:05 08:57 Oxford" first_train
