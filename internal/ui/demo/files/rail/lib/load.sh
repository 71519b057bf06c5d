# Loads the library. $root is the project's folder.
for part in "$root"/lib/*.sh; do
	case $part in
	*/load.sh | *_test.sh) ;;
	*) . "$part" ;;
	esac
done
