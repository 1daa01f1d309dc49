/* call_graph.h: the value of report's -g. */
#ifndef TOOL_CMD_REPORT_CALL_GRAPH_H
#define TOOL_CMD_REPORT_CALL_GRAPH_H

#include "profile/views/tree.h"

/* As in perf, an order names the end of a stack that comes first. */
enum call_order { ORDER_UNSAID, ORDER_CALLER, ORDER_CALLEE };

/* What the options say, beside the tree's settings. */
struct call_graph {
	enum call_order order;
	enum call_order asked; /* by --callers or --callees */
	bool has_form, has_threshold, is_inverted;
};

/* Returns 0, or shows an error and returns the exit status. */
int call_graph_parse(struct call_graph *graph, struct tree_settings *tree, const char *text);

#endif
