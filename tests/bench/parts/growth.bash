# growth.bash: time and memory at a usual size of a job, and at ten times that.
# shellcheck source=tests/bench/measure.bash
. "$BENCH_FOLDER/measure.bash"

many=$programs/subjects/many

# both LABEL ROUNDS USUAL ARGUMENTS: runs the tool with each size in the place of every N.
both() {
	grows "$1" "$2" "$tool ${4//N/$3}" "$tool ${4//N/$(($3 * 10))}"
}

# metrics COUNT: each has an event of its own.
metrics() {
	seq "$1" | awk '{ printf "--metric m%d=software@config\\=2\\,config1\\=%d@/task\\-clock ", $1, $1 }'
}

line growth usual 'ten times' 'time, memory' 'at most'
grows '400 metrics: stat' 3 "$tool stat $(metrics 400) true" "$tool stat $(metrics 4000) true"

{
	seq -f 'void probed_100_%g(void) {}' 100
	seq -f 'void probed_1000_%g(void) {}' 1000
	echo 'int main(void) {}'
} | cc -g -x c - -o probed
both '100 probes in a pattern: stat' 1 100 'stat -e uprobe:./probed:probed_N_* ./probed'

start_threads 300
few=$waiting
start_threads 3000
grows '300 running threads: stat -p' 3 "$tool stat -e task-clock -p $few true" "$tool stat -e task-clock -p $waiting true"
grows '  record -p' 3 "$tool record -o new.data -p $few true" "$tool record -o new.data -p $waiting true"
kill "$few" "$waiting"

record="record -e page-faults:u -c 1 --call-graph fp -o N.data"
both '3,000 threads in turn: record' 1 3000 "$record $many threads N"
both '  report -s tid' 3 3000 'report -s tid -i N.data'
both '5,000 mappings: record' 1 5000 "$record $many mappings N"
both '  report' 3 5000 'report -i N.data'
both '20,000 distinct stacks: record' 1 20000 "$record $many stacks N"
for view in '' -G --folded '--flamegraph out.svg' '--pprof out.pb.gz'; do
	both "  report ${view% *}" 1 20000 "report $view -i N.data"
done
both '  diff --children' 1 20000 'diff --children N.data N.data'

"$subjects/make-large" large-100 100
"$subjects/make-large" large-1000 1000
both "a binary of $(($(stat -c %s large-100) / 1000000)) MB: record -g" 1 100 'record -g -o N.data ./large-N run'
both '  report' 3 100 'report -i N.data'
both '  report -s srcline' 1 100 'report -s srcline -i N.data'
both '  annotate' 1 100 'annotate -i N.data'
both '  stat of a uprobe, the first time' 1 100 'stat -e uprobe:./large-N:main ./large-N'
both '  later' 3 100 'stat -e uprobe:./large-N:main ./large-N'
