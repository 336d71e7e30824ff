#include "harness/export/counters.h"

#include "harness/export/statements.h"
#include "harness/trace/counters.h"

#define SPOILT(call, member) (GET(call, UNKNOWN) == BF_UNKNOWN_##member ? BF_UNKNOWN_BIT : 0)

static void write_place(struct writer *w, const struct bf_record *call, enum bf_counter_tally tally)
{
	enum bf_counter_memory memory = bf_tally_memory(call, tally);
	const char *place = tally ? "err_cntr_ext_mem" : "comp_cntr_ext_mem";

	if (memory)
		export_line(w,
			    "counter_init.efa.flags |= EFADV_COMP_CNTR_INIT_WITH_%s_EXTERNAL_MEM;",
			    tally ? "ERR" : "COMP");
	if (memory == BF_COUNTER_ADDRESS || memory == BF_COUNTER_DMABUF)
		export_line(w, "counter_init.efa.%s.ptr = counter_init.page + %u;", place,
			    bf_tally_offset(tally));
	if (memory >= BF_COUNTER_DMABUF) {
		export_line(w, "counter_init.efa.%s.type = EFADV_MEMORY_LOCATION_DMABUF;", place);
		export_line(w, "counter_init.efa.%s.dmabuf.fd = dmabuf_fd;", place);
		export_line(w, "counter_init.efa.%s.dmabuf.offset = %u;", place,
			    bf_tally_offset(tally));
	}
	if (GET(call, UNKNOWN) == (tally ? BF_UNKNOWN_DV_OPS : BF_UNKNOWN_DV_TYPE))
		export_line(w, "counter_init.efa.%s.type = 0xff;", place);
}

/* Returns the length to pass. */
static unsigned write_direct(struct writer *w, const struct bf_record *call)
{
	if (!w->has_variable[call->op])
		fprintf(w->variables,
			"static struct {\n\tstruct efadv_comp_cntr_init_attr efa;\n"
			"\tuint8_t tail[%d], *page;\n} counter_init;\n",
			BF_MOST_INLEN);
	w->has_variable[call->op] = true;
	export_line(w, "memset(&counter_init, 0, sizeof(counter_init));");
	export_line(w, "counter_init.page = map(4096);");
	export_line(w, "counter_init.efa.comp_mask = %#x, counter_init.efa.flags = %#x;",
		    SPOILT(call, DV_MASK), SPOILT(call, DV_FLAGS));
	if (bf_counter_needs_dmabuf(call))
		export_line(w, "make_dmabuf(counter_init.page, getpagesize());");
	write_place(w, call, BF_TALLY_SUCCESSES);
	write_place(w, call, BF_TALLY_ERRORS);
	if (!SPOILT(call, TAIL))
		return HAS(call, INLEN) ? GET(call, INLEN) : BF_COUNTER_STRUCT;
	export_line(w, "counter_init.tail[7] = 1;");
	return BF_COUNTER_STRUCT + sizeof(uint64_t);
}

void export_create_counter(struct writer *w, const struct bf_record *call,
			   const struct bf_record *reply)
{
	char attributes[128], template[PHRASE_BYTES];

	snprintf(attributes, sizeof(attributes),
		 "&(struct ibv_comp_cntr_init_attr){ %#x, %#llx, %#x }", SPOILT(call, COMP_MASK),
		 NUMBER(call, COUNTER_TYPE) | SPOILT(call, TYPE), SPOILT(call, FLAGS));
	if (bf_counter_is_direct(call))
		snprintf(template, sizeof(template),
			 "efadv_create_comp_cntr(context, %s, &counter_init.efa, %u)", attributes,
			 write_direct(w, call));
	else
		snprintf(template, sizeof(template), "ibv_create_comp_cntr(context, %s)",
			 attributes);
	export_creation(w, call, reply, template);
	if (bf_counter_needs_dmabuf(call))
		export_line(w, "close(dmabuf_fd);");
}

void export_attach_counter(struct writer *w, const struct bf_record *call,
			   const struct bf_record *reply)
{
	export_attempt(w, reply,
		       export_phrase(w,
				     "ibv_qp_attach_comp_cntr(%s, %s, "
				     "&(struct ibv_qp_attach_comp_cntr_attr){ %#x, %#llx })",
				     NAME(w, call, TARGET), NAME(w, call, COUNTER),
				     SPOILT(call, COMP_MASK),
				     NUMBER(call, COUNTED) | SPOILT(call, OPS)));
}
