# bash completion for evsel-tool. The commands, options and events come from the tool itself.

_evsel_tool_options() {
	"$1" "$2" --help 2>/dev/null | grep -oE '^ +(-[A-Za-z0-9],? )?(--[a-z][a-z0-9-]*)?' |
		grep -oE -- '--?[A-Za-z0-9][a-z0-9-]*'
}

# Completes the last event of a list. bash replaces only what follows its last word break.
_evsel_tool_events() {
	local tool=$1 word=$2 replaced=$3 name
	shift 3
	local typed=${word##*[,\{=]}
	local skipped=$((${#word} - ${#replaced}))

	while read -r name; do
		name=${word%"$typed"}$name
		[[ $name != "$word"* ]] || COMPREPLY+=("${name:skipped}")
	done < <("$tool" list -q --names "$@" 2>/dev/null)
}

_evsel_tool() {
	local words word machine=() i
	# Split at spaces only, since event strings hold colons and equals signs.
	read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
	[[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]] || words+=('')
	word=${words[-1]#[\'\"]}
	COMPREPLY=()

	if ((${#words[@]} == 2)); then
		mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')" -- "$word")
		return
	fi
	for ((i = 2; i < ${#words[@]} - 2; i++)); do
		[[ ${words[i]} != --sysroot && ${words[i]} != --tables ]] || machine+=("${words[@]:i:2}")
	done
	case ${words[1]},${words[-2]},$word in
	*,-e,* | *,--event,* | *,--event=*) _evsel_tool_events "$1" "$word" "$2" "${machine[@]}" ;;
	*,*,-*) mapfile -t COMPREPLY < <(compgen -W "$(_evsel_tool_options "$1" "${words[1]}")" -- "$word") ;;
	*,--sysroot,* | *,--tables,*) ;;
	list,* | explain,*) _evsel_tool_events "$1" "$word" "$2" "${machine[@]}" ;;
	esac
}

complete -o bashdefault -o default -F _evsel_tool evsel-tool
