# The changes that the scripted agent plays back, each with its test.

# edit SCRIPT FILE… is `sed -i`, which differs between Linux and macOS.
edit() {
	script=$1
	shift
	for file; do
		sed "$script" "$file" >"$file.new"
		mv "$file.new" "$file"
	done
}

# add_function NAME TEST writes stdin to lib/NAME.sh.
add_function() {
	cat >"lib/$1.sh"
	printf '%s\n' "$2" >"lib/$1_test.sh"
}

# add_command NAME TEST writes stdin to cli/commands/NAME.sh, and lists it in the usage.
add_command() {
	cat >"cli/commands/$1.sh"
	printf '%s\n' "$2" >"cli/$1_test.sh"
	edit "s/\$/ $1/" cli/usage.txt
}

add_clock() {
	add_function clock 'expect 485 minutes 08:05' <<'EOF'
# minutes HH:MM counts from midnight. The 1 keeps 08 from being read as octal.
minutes() { echo $(((1${1%:*} - 100) * 60 + 1${1#*:} - 100)); }
EOF
}

add_stations() {
	add_function stations 'expect "Bath Oxford York" stations' <<'EOF'
stations() { echo $(trains | cut -d ' ' -f 3 | sort -u); }
EOF
}

add_money() {
	add_function money 'expect "GBP 12.05" pounds 1205' <<'EOF'
pounds() { printf 'GBP %d.%02d\n' $(($1 / 100)) $(($1 % 100)); }
EOF
}

refuse_unknown() {
	edit '/^command=/a\
[ -f "$root/cli/commands/$command.sh" ] || { echo "rail: no command $command" >&2; exit 2; }
' cli/rail
	echo 'expect "rail: no command fly" rail fly' >cli/unknown_test.sh
}

rename_minutes() { edit 's/minutes/to_minutes/g' "$@"; }

add_journey() {
	add_function journey 'expect 52 journey Oxford' <<'EOF'
# journey STATION is how long the first train there takes.
journey() {
	set -- $(trains | grep " $1\$")
	echo $(($(minutes "$2") - $(minutes "$1")))
}
EOF
}

add_next() {
	add_function next 'expect "09:30 11:21 York" next_train 09:00' <<'EOF'
# next_train HH:MM is the first train that leaves then or later.
next_train() {
	trains | while read -r leaves rest; do
		if [ "$(to_minutes "$leaves")" -ge "$(to_minutes "$1")" ]; then
			echo "$leaves $rest"
			break
		fi
	done
}
EOF
}

add_fare() {
	add_function fare 'expect "GBP 15.50" fare Oxford' <<'EOF'
fare() { pounds $((250 + 25 * $(journey "$1"))); }
EOF
}

add_stations_command() {
	echo 'stations' | add_command stations 'expect "Bath Oxford York" rail stations'
}

add_board_command() {
	echo 'trains | grep " ${1:-.*}\$"' | add_command board 'expect "09:30 11:21 York" rail board York'
}

add_next_command() {
	echo 'next_train "${1:?give a time, such as 09:00}"' | add_command next 'expect "08:40 10:04 Bath" rail next 08:06'
}

add_fare_command() {
	echo 'fare "${1:?give a station}"' | add_command fare 'expect "GBP 23.50" rail fare Bath'
}
