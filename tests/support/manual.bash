# Runs the manual's examples. The words after a fence's "console" say how one is checked:
#   none        It prints just what is shown, where a line "..." stands for any lines.
#   measured    It succeeds, and prints each line that is shown, but for numbers and spaces.
#   counters    The same, on a machine with Intel's counters.

# diff's mark of noise goes with them.
without_numbers() {
	sed -E 's/%~/%/g; s/[0-9a-fx]*[0-9][0-9a-f,.]*/0/g; s/\s+/ /g; s/(0 )+/0 /g; s/^ //; s/ $//'
}

prints_exactly() {
	local got line pattern=''

	got=$(bash -c "${command#sudo }" 2>&1 </dev/null || :)
	for line in "${shown[@]}"; do
		case $line in
		...) pattern+='*' ;;
		*) pattern+=${line//[^[:alnum:] ]/\\&}$'\n' ;;
		esac
	done
	echo "$got"
	# shellcheck disable=SC2053 # it is a pattern
	[[ $got$'\n' == $pattern || -z $got$pattern ]]
}

prints_but_for_numbers() {
	local status=0

	bash -c "$command" >printed 2>&1 </dev/null || status=$?
	head -n 100 printed
	[ $status = 0 ] &&
		! printf '%s\n' "${shown[@]}" | grep -vxF ... | without_numbers | grep . |
		grep -vxFf <(without_numbers <printed) | sed 's/^/missing: /' | grep .
}

# Checks $command against $shown, if it is of the kind that is wanted.
check_example() {
	local kind=$fence check=prints_but_for_numbers got

	[ -n "$command" ] || return 0
	if [ -z "$kind" ]; then
		check=prints_exactly kind=anyone
		[[ $command != sudo* ]] || kind=root
	fi
	[ "$kind" = "$1" ] || return 0
	got=$($check) || {
		printf '$ %s\n%s\n' "$command" "$got" >&2
		return 1
	}
	examples=$((examples + 1))
}

# check_examples anyone|root|measured|counters PAGE...: `root` is the exact ones with sudo.
# It counts them in $examples.
check_examples() {
	local line fence='' command='' shown=()

	examples=0
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	while IFS= read -r line; do
		case $line in
		'$ '* | '```'*)
			check_example "$1"
			command='' shown=()
			[[ $line != '$ '* ]] || command=${line#'$ '}
			[[ $line != '```console'* ]] || read -r _ fence <<<"$line"
			;;
		'> '*) command+=$'\n'${line#'> '} ;;
		*) shown+=("$line") ;;
		esac
	done < <(sed -n '/^```console/,/^```$/p' "${@:2}")
}

# check_tour PREFIX: the README's tour, on what is installed there.
check_tour() {
	cp "$1"/share/doc/libevspec/examples/* .
	PATH=$1/bin:$PATH PKG_CONFIG_PATH=$1/lib/pkgconfig LD_LIBRARY_PATH=$1/lib \
		check_examples measured "$ROOT/README.md"
	[ "$examples" -ge 6 ]
}
