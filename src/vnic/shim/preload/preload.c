#include "src/vnic/shim/preload/preload.h"

#include <stdlib.h>
#include <unistd.h>

static long complaint_count;

static long count_complaints(void)
{
	struct bf_vnic_complaint complaint;

	while (bf_vnic_take_complaint(&complaint)) {
		fprintf(stderr, "badflow: the virtual NIC complains: %s: %s\n", complaint.check,
			complaint.detail);
		complaint_count++;
	}
	return complaint_count;
}

static long answer(const char *request, long value)
{
	uint64_t told;

	if (!strncmp(request, "told ", strlen("told ")))
		return bf_vnic_told(request + strlen("told "), &told) ? (long)told : -1;
	if (bf_vnic_choose_by_name(request, value))
		return 0;
	if (!strcmp(request, "step_once"))
		return bf_vnic_step();
	if (!strcmp(request, "advance"))
		return bf_vnic_advance();
	if (!strcmp(request, "complaints"))
		return count_complaints();
	if (!strcmp(request, "objects"))
		return bf_shim.census.objects + bf_nic.object_count;
	if (!strcmp(request, "mappings"))
		return bf_shim.census.mappings;
	if (!strcmp(request, "step"))
		while (bf_vnic_step())
			continue;
	else if (!strcmp(request, "notice"))
		bf_vnic_notice();
	else if (!strcmp(request, "manual"))
		bf_runner_stop();
	else if (!strcmp(request, "begin"))
		bf_vnic_begin();
	else
		return -1;
	return 0;
}

long badflow_device(const char *request, long value)
{
	return SHIM_LOCKED(answer(request, value));
}

/* Finds a word that ends in one of `ends` in a list with commas, and returns its end. */
static const char *find_in_list(const char *list, const char *word, const char *ends)
{
	size_t length = strlen(word);

	for (; list && *list; list = strchrnul(list, ','), list += *list == ',')
		if (!strncmp(list, word, length) && strchr(ends, list[length]))
			return list + length;
	return NULL;
}

__attribute__((constructor)) static void load(void)
{
	const char *devices = getenv(BF_VNIC_DEVICES_VARIABLE);
	const char *choices = getenv(BF_VNIC_CHOICES_VARIABLE);
	struct bf_error error;

	if (bf_vnic_attach(&error)) {
		fprintf(stderr, "badflow: %s\n", error.message);
		_exit(error.status);
	}
	bf_vnic_list_with("", NULL);
	for (unsigned i = 0; devices && i < NIC_DEVICE_COUNT; i++)
		bf_shim.is_hidden[i] = !find_in_list(devices, bf_nic_devices[i].name, ",");
	for (enum bf_vnic_choice choice = 0; choice < BF_VNIC_CHOICE_COUNT; choice++) {
		const char *rest = choices, *end;

		while ((end = find_in_list(rest, bf_vnic_choice_name(choice), "=")) && *end) {
			bf_vnic_choose(choice, strtoull(end + 1, NULL, 10));
			rest = end;
		}
	}
	bf_runner_install();
}

__attribute__((destructor)) static void unload(void)
{
	count_complaints();
}
