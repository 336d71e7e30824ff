#include "harness/export/hosts.h"

void export_turn_to(struct writer *w, enum bf_side side)
{
	if (!w->hosts.are_two || (w->hosts.is_in_turn && w->hosts.side == side))
		return;
	fprintf(w->body, "%s\tif (host_turn(%s)) {\n", w->hosts.is_in_turn ? "\t}\n" : "",
		side == BF_SIDE_PEER ? "SERVER" : "CLIENT");
	w->hosts.is_in_turn = true;
	w->hosts.side = side;
}

void export_follow_record(struct writer *w, const struct bf_record *record)
{
	enum bf_field field = bf_next_operand(record, 0);

	if (field)
		export_turn_to(w, export_object(w, record->values[field])->side);
	else if (record->kind == BF_RECORD_CALL || HAS(record, SIDE) || !w->hosts.is_in_turn)
		export_turn_to(w, GET(record, SIDE));
	if (record->kind == BF_RECORD_CALL && HAS(record, ID))
		export_object(w, GET(record, ID))->side = w->hosts.side;
}

void export_follow_address(struct writer *w, uint64_t address)
{
	for (size_t i = 0; i + 1 < w->object_count; i++) {
		const struct bf_record *record = &w->records[i];

		if (record->kind == BF_RECORD_WRITE &&
		    address - GET(record, ADDRESS) < record->byte_count) {
			export_turn_to(w, GET(record, SIDE));
			return;
		}
	}
}

void export_end_turns(struct writer *w)
{
	if (w->hosts.is_in_turn)
		fputs("\t}\n\thost_turn(BOTH);\n", w->body);
	w->hosts.is_in_turn = false;
}

const char *export_shared(const struct writer *w)
{
	return w->hosts.are_two ? "SHARED" : "static";
}

const char *export_destination(const struct writer *w, const struct bf_record *call)
{
	bool stays = call->op == BF_OP_MODIFY_QP && HAS(call, SIDE);

	return w->hosts.are_two && !stays ? "other" : "own";
}
