#compdef evsel-tool
# zsh completion for evsel-tool. The commands, options and events come from the tool itself.

local tool=${words[1]}
local -a matches machine
local -i i

if (( CURRENT == 2 )); then
	matches=(${(f)"$($tool --help | sed -n 's/^  \([a-z]*\)  */\1:/p')"})
	_describe command matches
	return
fi

for (( i = 3; i < CURRENT - 1; i++ )); do
	[[ ${words[i]} == --(sysroot|tables) ]] && machine+=(${words[i]} "${(Q)words[i+1]}")
done

case ${words[2]},${words[CURRENT-1]},$PREFIX in
(*,-e,*|*,--event,*|*,--event=*) ;;
(*,*,-*)
	matches=(${(f)"$($tool ${words[2]} --help | grep -oE '^ +(-[A-Za-z0-9],? )?(--[a-z][a-z0-9-]*)?' |
		grep -oE -- '--?[A-Za-z0-9][a-z0-9-]*')"})
	compadd -a matches
	return
	;;
(*,--sysroot,*|*,--tables,*|(record|stat|top|script|report|annotate|diff|snapshot|tables),*)
	_files
	return
	;;
esac

compset -P '*[,{=]'
matches=(${(f)"$($tool list -q --names "${machine[@]}" 2>/dev/null)"})
compadd -q -a matches || _files -g '*.[co]'
