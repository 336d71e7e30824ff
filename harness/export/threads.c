#include "harness/export/threads.h"

#include <stdlib.h>

static void join(struct writer *w)
{
	struct threads *threads = &w->threads;

	w->body = threads->program;
	fputs("\n\trun_threads((void *(*[])(void *)){", w->body);
	for (unsigned i = 0; i < BF_MAX_THREADS; i++) {
		if (!threads->each[i].body)
			continue;
		bf_text_close(threads->each[i].body);
		fprintf(w->functions,
			"\nstatic void *thread%u_%u(void *unused)\n{%s\treturn unused;\n}\n",
			threads->joins + 1, i + 1, threads->each[i].text);
		fprintf(w->body, " thread%u_%u,", threads->joins + 1, i + 1);
		free(threads->each[i].text);
		threads->each[i].body = NULL;
	}
	fputs(" NULL });\n", w->body);
	threads->joins++;
	threads->turns = 0;
}

void export_enter_thread(struct writer *w, unsigned thread)
{
	struct threads *threads = &w->threads;
	struct thread *next;

	if (thread > BF_MAX_THREADS)
		w->failure = "it has too many threads";
	if (thread > BF_MAX_THREADS || thread == threads->current)
		return;
	if (threads->current)
		export_line(w, "end_turn();");
	else
		threads->program = w->body;
	threads->current = thread;
	if (!thread) {
		join(w);
		return;
	}
	next = &threads->each[thread - 1];
	w->body = next->body = next->body ?: bf_text_open(&next->text, &next->length);
	fprintf(w->body, "\n\tawait_turn(%u);\n", threads->turns++);
}
