/* A reproducer as it is being written: its text so far, and the objects that it has declared. */
#ifndef BF_HARNESS_EXPORT_WRITER_H
#define BF_HARNESS_EXPORT_WRITER_H

#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>
#include <inttypes.h>

#include "harness/trace/access.h"
#include "src/program/program.h"

#define NAME(w, record, field) export_name(w, GET(record, field))
#define NUMBER(record, field) ((unsigned long long)GET(record, field))

#define PHRASES 32
#define PHRASE_BYTES 2048
#define TOO_LONG "one of its statements is too long"

struct object {
	enum bf_kind kind;
	enum bf_side side;
	enum bf_qp_type type;
	enum bf_devx_object devx;
	bool alive, extended, signals_all;
	uint64_t readers;
	const struct bf_record *opening; /* with the variables of a context that was adopted */
	unsigned keys;			 /* that it has had */
	unsigned maker, made_in_turn;	 /* if a thread of this `parallel` has made it */
	unsigned awaited_by;		 /* a bit for each */
};

/* A key or number that the device chose, and the variable that holds it. */
struct symbol {
	enum bf_field field;
	uint32_t value;
	char name[24];
};

/* A stretch of the trace's address space, which the reproducer maps anew. */
struct area {
	uint64_t start, end;
};

/* One that the library allocates. */
struct library_buffer {
	uint64_t id, start, length;
};

struct thread {
	FILE *body; /* NULL until it has made a call */
	char *text;
	size_t length;
	const struct bf_record *suspended; /* the call in which it was switched out */
};

struct threads {
	struct thread each[BF_MAX_THREADS];
	FILE *program; /* the body that they have put aside */
	unsigned current, turns, joins;
	bool has_switch_in_call;
};

struct hosts {
	bool are_two, is_in_turn;
	enum bf_side side; /* whose turn it is */
};

struct writer {
	const struct bf_device *device;
	const struct bf_record *records;
	FILE *body, *variables, *functions;
	struct threads threads;
	struct hosts hosts;
	struct object *objects;
	size_t object_count;
	struct symbol *symbols;
	size_t symbol_count, symbol_capacity;
	struct area *areas;
	size_t area_count, area_capacity;
	struct library_buffer *buffers;
	size_t buffer_count, buffer_capacity;
	size_t context;			     /* the program's, or 0 for the first */
	const struct bf_record *environment; /* the opening whose variables are set */
	bool has_variable[BF_OP_COUNT];	     /* that of the operation's C form is declared */
	bool shows_defect; /* the call being written is the one that shows the defect */
	bool has_threads;
	bool is_settled, is_eager, has_injected, fails_fork_range, has_signature, has_page_faults;
	const char *danger;  /* why it may run only on a virtual NIC */
	const char *failure; /* why no reproducer can be written */
	char phrases[PHRASES][PHRASE_BYTES];
	unsigned next_phrase;
};

/* Writes a call. `reply` is NULL for one that never returned. */
typedef void export_handler(struct writer *w, const struct bf_record *call,
			    const struct bf_record *reply);

/* A piece of C. Like every text that the exporter returns, it lasts for the next few calls. */
const char *export_phrase(struct writer *w, const char *format, ...) BF_PRINTF(2, 3);
void export_line(struct writer *w, const char *format, ...) BF_PRINTF(2, 3);

/* For an id that no object has, one of no kind. */
struct object *export_object(struct writer *w, uint64_t id);

/* The object's variable, or "NULL". */
const char *export_name(struct writer *w, uint64_t id);

/* The same as the plain verbs take it, which differs for an extended CQ. */
const char *export_handle(struct writer *w, uint64_t id);

/* Declares the variable of an object whose kind is set. */
void export_declare(struct writer *w, uint64_t id);

/* The function that destroys an object of this kind. */
const char *export_destructor(enum bf_kind kind);

#endif
