#!/usr/bin/env bats
# bats file_tags=host
# top, in a pseudo-terminal and off one. in_terminal fails unless the terminal ends as it began.
# shellcheck disable=SC2016,SC2154 # the scripts are for other shells; in_background sets $pid

load ../support/common
load ../support/record

FAULTS=(-e page-faults:u -c 1)
ESC=$'\e'
# Leaves its own pid and a child's, in another process group, and then takes samples until its end.
BUSY='timeout 100 sleep 100 & echo $$ $! >pids; while :; do "$0"; sleep 0.05; done'

top() {
	"$TOOL" top -q "$@"
}

# on_screen STEP... -- OPTION...: what is written goes to the file `screen`.
on_screen() {
	local steps=()

	while [ "$1" != -- ]; do
		steps+=("$1")
		shift
	done
	"$PROGRAMS/in_terminal" "${steps[@]}" -- "$TOOL" top -q -d 0.1 "${@:2}" >screen 3>&-
}

# busy_on_screen STEP...: takes the steps once leaf() is on the screen.
busy_on_screen() {
	on_screen 'see=[.] leaf' "$@" -- "${FAULTS[@]}" -s symbol --symbols leaf --call-graph unwind \
		sh -c "$BUSY" "$PROGRAMS/known_stacks"
}

workload_has_ended() {
	local id

	for id in $(<pids); do
		! grep -qs '^State:.[^Z]' "/proc/$id/status" || return
	done
}

# samples_in NAME: the sum over the tables of `top -n` on standard input.
samples_in() {
	awk -v name="$1" '$NF == name { sum += $2 } END { print sum + 0 }'
}

@test "top: the rows are those of report" {
	local options=(-n -s 'comm,symbol' --symbols leaf)

	record "${FAULTS[@]}" "$PROGRAMS/known_stacks"
	"$TOOL" report "${options[@]}" | awk '/^ / { $1 = ""; print }' >wanted
	top -d 100 "${FAULTS[@]}" "${options[@]}" "$PROGRAMS/known_stacks" >table
	assert_has "$(<wanted)" "second thread [.] leaf"
	awk '/^ / { $1 = ""; print }' table | diff wanted -
	awk '/^# Samples/ { all = $3 } /^ / { seen = 1; if (sprintf("%.2f%%", 100 * $2 / all) != $1) bad = 1 }
		END { exit bad || !seen }' table
}

@test "top: off a terminal it prints a table each interval, and -z counts each sample once" {
	mkfifo go
	in_background top -d 0.1 -z -n -E 1000 "${FAULTS[@]}" \
		sh -c '"$0"; read -r _ <go; "$0"; exit 3' "$PROGRAMS/known_stacks" >tables
	wait_until grep -q '^# Samples: 0 ' tables
	echo >go
	wait "$pid" || assert_equal $? 3
	assert_equal "$(samples_in leaf <tables)" 16
	assert_lacks "$(<tables)" "$ESC"
}

@test "top: stacks are whole, also through libc" {
	run -0 top -d 100 --call-graph dwarf "${FAULTS[@]}" --symbols leaf "$PROGRAMS/known_stacks"
	assert_has "$(awk '/middle$/, /_start$/ { print $NF }' <<<"$output" | xargs)" "middle outer main"
	assert_has "$output" "% _start"
}

@test "top: -K and -U hide a side, and a running process can be watched" {
	run -0 top -U "${FAULTS[@]}" "$PROGRAMS/known_stacks"
	assert_has "$output" "# Samples: 0 "
	in_background "$PROGRAMS/spin" 100000
	local busy=$pid
	wait_until grep -q spin "/proc/$busy/comm"
	in_background "$TOOL" top -K -d 0.1 -e cpu-clock -s pid,symbol -p "$busy" >tables
	wait_until grep -q "$busy:spin  *\[.\] spin" tables
	kill "$pid"
	wait "$pid"
	kill "$busy"
	wait "$busy" || assert_equal $? 143
	assert_lacks "$(<tables)" "[k]"
}

@test "top: JIT code is named also if it came after the first table, and no name is a control code" {
	mkfifo go
	on_screen see=early_code 'sh=: >go' 'see=late\x1b[2J' type=q -- "${FAULTS[@]}" -s symbol \
		--comms jit_code sh -c 'echo $$ >pids; exec "$@"' - "$PROGRAMS/jit_code" \
		map=early_code wait=go "map=late${ESC}[2J" wait=go
	rm "/tmp/perf-$(<pids).map"
	assert_lacks "$(<screen)" "${ESC}[2J"
}

@test "top: a program that has exited is let go, and leaves the table" {
	cp "$PROGRAMS/known_stacks" short-lived
	mkfifo go
	in_background "$TOOL" top -d 0.1 "${FAULTS[@]}" --symbols leaf \
		sh -c './short-lived; read -r _ <go' >tables
	wait_until grep -q 'short-lived .* leaf' tables
	rm short-lived
	wait_until sh -c '! grep -q short-lived "/proc/$0/maps"' "$pid"
	echo >go
	wait "$pid"
	assert_has "$(tail -2 tables)" "# Samples: "
	assert_lacks "$(tail -4 tables)" short-lived
}

@test "top: a program without a build id gives its names to no later one in its file" {
	objcopy -R .note.gnu.build-id "$PROGRAMS/known_stacks" program
	objcopy --redefine-sym leaf=other program other
	mkfifo go
	in_background "$TOOL" top -d 0.1 -z -n -E 1000 "${FAULTS[@]}" \
		sh -c './program; read -r _ <go; cat other >program; ./program' >tables
	wait_until sh -c 'grep -q "second thread" tables && tail -2 tables | grep -q "^# Samples: 0 "'
	echo >go
	wait "$pid"
	assert_equal "$(samples_in leaf <tables)" 8
}

@test "top: lost samples are shown above the table" {
	run -0 top -m 1 "${FAULTS[@]}" sh -c 'kill -STOP $PPID; "$0"; "$0"; "$0"; kill -CONT $PPID' \
		"$PROGRAMS/known_stacks"
	assert_has "$output" "# Incomplete: "
	assert_has "$output" "the buffers were full"
}

@test "top: keys move, zoom into callers, go back and quit, and nothing is left" {
	busy_on_screen $'type=\r' 'see=Its callers' 'see=% middle' 'see=% outer' "type=$ESC" \
		'see=Enter callers' 'type= ' see=HELD type=h 'see=hold the numbers' type=q
	workload_has_ended
	on_screen 'see=[.] leaf' "type= ${ESC}[Bjj${ESC}OA" "see=${ESC}[5;1H${ESC}[7m" type=q -- \
		"${FAULTS[@]}" sh -c "$BUSY" "$PROGRAMS/known_stacks"
}

@test "top: / finds rows, and other keys say what to use" {
	busy_on_screen 'see=Enter callers' type=a 'see=evsel-tool annotate' type=x 'see=h lists the keys' \
		type=t 'see=[.] outer' type=/qMIDD 'see=with: qMIDD_' "type=$ESC" 'see=Enter callers' \
		$'type=/MIDD\r' 'see=(Esc shows all)' $'type=\r' 'see=[.] middle' 'see=Its callers' type=q
	assert_has "$(<screen)" 'Total* is of the chosen samples only'
}

@test "top: C++ names are short on the screen, which follows its size" {
	busy_on_screen size=60,60 "see=${ESC}[60;1H" type=c 'see=% ns::Box::spin' size=3,9 \
		"see=Samples:…" size=1,1 "see=${ESC}[1m…" type=q
}

@test "top: the command's streams stay off the screen, and its output and last table follow it" {
	mkfifo go
	run -4 on_screen 'see=o output' type=o 'see=said\x1b]0;x' 'sh=: >go' -- "${FAULTS[@]}" sh -c \
		'cat; echo wrecked >/dev/tty; printf "\033[31msaid\033]0;x\n" >&2; cat go; exit 4'
	assert_lacks "$(<screen)" wrecked
	assert_lacks "$(<screen)" "$ESC]"
	assert_has "$(sed -n '/\[?1049l/,$p' screen)" $'said\\x1b]0;x\r\nSamples: '
}

@test "top: every signal gives the terminal back and ends the command" {
	local name number
	ulimit -c 0
	# A sanitizer would take the crashes for its own findings.
	export ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0:handle_abort=0
	export TSAN_OPTIONS=${TSAN_OPTIONS:-}:handle_segv=0:handle_abort=0
	for name in INT TERM HUP QUIT SEGV ABRT KILL; do
		number=$(kill -l $name)
		run "-$((128 + number))" busy_on_screen "signal=$number"
		wait_until workload_has_ended
	done
}

@test "top: Ctrl-Z stops the command too, and the screen comes back" {
	run -130 on_screen see=ready $'type=\032' stopped \
		'sh=until grep -q ^State:.T /proc/$(cat pids)/status; do sleep 0.01; done' \
		"signal=$(kill -l CONT)" "see=${ESC}[?1049h" see=Samples $'type=\003' -- "${FAULTS[@]}" \
		-s comm bash -c 'echo $$ >pids; echo -n ready >/proc/$$/comm; mkfifo go; read -r <go'
}

@test "top: a reader that has seen enough ends it, and a full disk is an error" {
	top -d 0.1 "${FAULTS[@]}" sh -c 'echo $$ >pids; exec sleep 100' | head -1
	workload_has_ended
	run -1 sh -c '"$@" >/dev/full' - "$TOOL" top "${FAULTS[@]}" true
	assert_has "$output" "No space left"
}

@test "top: bad options and commands are refused" {
	run -127 top no-such-command
	run -2 top -d 0 true
	assert_has "$output" "-d takes a number from 0.1 to 86400"
	run -2 top -K -U true
	run -2 top --tui true
	assert_has "$output" "--tui needs a terminal"
	run -2 top -s mem true
	assert_has "$output" "sorts only by comm"
	run -2 top -e cpu-clock/overwrite/ true
	assert_has "$output" "overwrites its samples"
}
