#include "src/vnic/choices.h"

const char *bf_vnic_choice_name(enum bf_vnic_choice choice)
{
	static const char *const names[BF_VNIC_CHOICE_COUNT] = {
#define FREEDOM(id, name, ...) #name,
#include "src/program/freedoms/all.def"
	};

	return choice < BF_VNIC_CHOICE_COUNT ? names[choice] : NULL;
}
