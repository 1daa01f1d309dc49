/* reader.h: the samples and other records of a perf.data file or of memory, in time order. */
#ifndef TOOL_PERFDATA_READ_READER_H
#define TOOL_PERFDATA_READ_READER_H

#include "common/gaps.h"
#include "perfdata/read/sample.h"

/* What they get is valid until they return. */
struct reader_handlers {
	/* A leader's sample with counts becomes one sample for each member that has counted on.
	 * Returns 0, or -1 to stop after showing an error. */
	int (*sample)(void *state, const struct sample *sample);
	/* Any other record of the kernel's. */
	void (*record)(void *state, const struct recorded_event *event,
		       const struct evspec_record *record);
	void *state;
};

/* Opens `path`, or standard input for "-". Shows an error and returns NULL if that fails. */
struct reader *reader_open(const char *path);
/* For records in memory. It takes over the recording, which holds a name and their events. */
struct reader *reader_new(struct recording recording);
void reader_close(struct reader *reader);

/* That of the pipe form is filled while the reader runs, ahead of the first sample. */
const struct recording *reader_recording(const struct reader *reader);

/* Comes before the calls below. */
void reader_start(struct reader *reader, struct reader_handlers handlers);

/* Has `record` also get each PERFDATA_RECORD_FINISHED_ROUND of a file, with no event, after the
 * newest record that was written before it. */
void reader_hand_over_rounds(struct reader *reader);
/* For `record` to call: the bytes after the header of the kernel's record at hand. */
struct cursor reader_record_body(const struct reader *reader);

/* Reads a file to the end, then says what is missing from the recording. Returns 0, or -1 after an
 * error; what came before damage is still handed over. */
int reader_run(struct reader *reader, bool show_progress);

/* These feed a reader of memory, and return 0, or -1 after showing an error. The first copies whole
 * records of the kernel's. A round is one pass over all rings; its end hands over what is no newer
 * than the round before. The last hands over the rest. */
int reader_add(struct reader *reader, const void *records, size_t size);
int reader_end_round(struct reader *reader);
int reader_flush(struct reader *reader);

/* What the recording lacks, once it has been read. */
struct gaps reader_gaps(const struct reader *reader);

#endif
