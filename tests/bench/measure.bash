# measure.bash: how the parts time commands, and print their rows.
# A command is one string, which is split at spaces.
# shellcheck disable=SC2034 # the parts read these variables

set -euo pipefail

tool=$BUILD/evsel-tool
perf=$(<"$BUILD/peers/perf")
programs=$BUILD/tests/bench
subjects=$BENCH_FOLDER/subjects

# quietly COMMAND...: shows its messages only if it fails.
quietly() {
	"$@" >/dev/null 2>messages || {
		echo "failed: ${*:1:20}" >&2
		cat messages >&2
		return 1
	}
}

# median COLUMN FILE
median() {
	cut -d' ' -f"$1" "$2" | sort -g | awk '{ all[NR] = $1 } END { print all[int(NR / 2) + 1] }'
}

# take_turns ROUNDS RUNS COMMAND [RUNS COMMAND...]: for each command, sets the median seconds in
# $times, those of CPU time without its children in $cpus, and MiB in $peaks. The commands run in
# alternating batches, so that a slow spell of the machine hits all alike.
take_turns() {
	local rounds=$1 batches=("${@:2}") words round i
	for ((round = 0; round < rounds; round++)); do
		for ((i = 0; i < ${#batches[@]}; i += 2)); do
			read -ra words <<<"${batches[i + 1]}"
			quietly "$programs/usage" "usage.$i" "${batches[i]}" "${words[@]}"
		done
	done
	times=() cpus=() peaks=()
	for ((i = 0; i < ${#batches[@]}; i += 2)); do
		times+=("$(median 1 "usage.$i")") cpus+=("$(median 2 "usage.$i")") peaks+=("$(median 3 "usage.$i")")
		rm "usage.$i"
	done
}

# value EXPRESSION
value() {
	awk "BEGIN { print ($1) }"
}

# shown SECONDS
shown() {
	awk -v s="$1" 'BEGIN {
		for (unit = 1; s < 0.9995 && unit < 4; unit++)
			s *= 1000
		split("s ms us ns", units)
		printf "%.3g %s", s, units[unit]
	}'
}

# verdict CONDITION
verdict() {
	if [ "$(value "$1")" = 1 ]; then echo met; else echo NOT MET; fi
}

# line LABEL [COLUMN...]
line() {
	printf '%-46s %19s %19s %13s %9s  %s\n' "$@" | sed 's/ *$//'
}

# row LABEL OUR-SECONDS PEER-SECONDS [WANTED-RATIO]
row() {
	line "$1" "$(shown "$2")" "$(shown "$3")" "$(printf %.2f "$(value "$3 / $2")")" \
		${4:+"$4" "$(verdict "$3 / $2 >= $4")"}
}

# margin LABEL OUR-SECONDS BARE-SECONDS
margin() {
	line "$1" "$(shown "$2")" "$(shown "$3")" "$(printf '%+.1f ms' "$(value "($2 - $3) * 1000")")" \
		'+15 ms' "$(verdict "$2 - $3 <= 0.015")"
}

# at_most LABEL FIGURE LIMIT UNIT
at_most() {
	line "$1" "$(printf %.3g "$2") $4" '' '' "$3" "$(verdict "$2 <= $3")"
}

# race LABEL WANTED-RATIO ROUNDS RUNS OUR-COMMAND RUNS PEER-COMMAND
race() {
	take_turns "${@:3}"
	row "$1" "${times[@]}" "$2"
}

# grows LABEL ROUNDS COMMAND LARGER-COMMAND [FACTOR]: the second has FACTOR times the job, or ten times.
# It may take half as much again, as sorting a thousand does beside sorting a hundred.
grows() {
	local limit
	limit=$(value "${5:-10} * 1.5")
	take_turns "$2" 1 "$3" 1 "$4"
	line "$1" "$(shown "${times[0]}"), ${peaks[0]} MiB" "$(shown "${times[1]}"), ${peaks[1]} MiB" \
		"$(printf '%.1f, %.1f' "$(value "${times[1]} / ${times[0]}")" "$(value "${peaks[1]} / ${peaks[0]}")")" \
		"$limit" "$(verdict "${times[1]} <= $limit * ${times[0]} && ${peaks[1]} <= $limit * ${peaks[0]}")"
}

samples_in() {
	"$tool" script -F tid -i "$1" 2>/dev/null | grep -c .
}

# start_threads COUNT: sets $waiting to a process with that many threads, which ends with the part.
start_threads() {
	read -r waiting < <(exec "$BUILD/tests/programs/waiting_threads" "$1" never)
	waiting=$(awk '/^Tgid/ { print $2 }' "/proc/$waiting/status")
}
