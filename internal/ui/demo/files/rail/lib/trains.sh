# trains lists the timetable: departure, arrival and destination.
trains() {
	echo "08:05 08:57 Oxford"
	echo "08:40 10:04 Bath"
	echo "09:30 11:21 York"
	echo "10:05 10:59 Oxford"
}
