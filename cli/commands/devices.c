#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report/document.h"
#include "harness/worker/worker.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/terminal.h"
#include "src/vnic/control.h"

#define DEVICE_CLASS "/sys/class/infiniband"
#define MAX_ATTRIBUTE_BYTES 4096

/* The first line of a file in sysfs, or "". */
static json_t *attribute(const char *device, const char *name)
{
	struct bf_error ignored;
	char *text = bf_file_read(BF_PATH(DEVICE_CLASS "/%s/%s", device, name), MAX_ATTRIBUTE_BYTES,
				  NULL, &ignored)
			     ?: bf_strdup("");
	json_t *value;

	text[strcspn(text, "\n")] = '\0';
	value = bf_json_text(text);
	free(text);
	return value;
}

/* Nothing is done to a real device that the user has not named, so this only reads sysfs. */
static json_t *describe_unopened(const char *device)
{
	char **ports = bf_list_folder(BF_PATH(DEVICE_CLASS "/%s/ports", device));
	struct bf_document summary;
	FILE *out = bf_document_open(&summary);
	bool is_model = bf_vnic_is_function(device);
	json_t *entry;

	if (is_model)
		fputs(BF_FIRMWARE_IS_MODEL "; ", out);
	for (size_t i = 0; ports[i]; i++) {
		json_t *state = attribute(device, BF_PATH("ports/%s/state", ports[i]));
		json_t *link = attribute(device, BF_PATH("ports/%s/link_layer", ports[i]));
		const char *word = json_string_value(state);

		fprintf(out, "%sport %s %s (%s)", i ? ", " : "", ports[i],
			word + strspn(word, "0123456789: "), json_string_value(link));
		json_decref(state);
		json_decref(link);
	}
	entry = json_pack("{so sb so so}", "name", bf_json_text(device), "virtual", is_model,
			  "firmware", attribute(device, "fw_ver"), "summary",
			  bf_json_text(bf_document_text(&summary)));
	free(summary.text);
	bf_free_names(ports);
	return entry;
}

/* Takes the entry. */
static void print_entry(json_t *entry, bool json, bool in_full)
{
	json_t *feature, *way;
	const char *name;
	size_t index;

	if (json) {
		bf_print_json_line(stdout, entry);
		return;
	}
	bf_say(stdout, BF_PLAIN, "%-16s %-8s %s", bf_json_string(entry, "name"),
	       json_is_true(json_object_get(entry, "virtual")) ? "virtual" : "real",
	       bf_json_string(entry, "summary"));
	if (in_full) {
		bf_say(stdout, BF_PLAIN, "  provider %s, firmware %s",
		       bf_json_string(entry, "provider"), bf_json_string(entry, "firmware"));
		fputs("  has", stdout);
		json_array_foreach(json_object_get(entry, "features"), index, feature)
			printf(" %s", json_string_value(feature));
		putchar('\n');
		json_object_foreach(
			json_object_get(json_object_get(entry, "like_hardware"), "outcomes"), name,
			way)
			printf("  %-24s %s\n", name, json_string_value(way));
	}
	json_decref(entry);
}

/* Runs the preflight, and prints what it found. */
static int try_device(const struct bf_target *target, bool json, bool in_full,
		      struct bf_error *error)
{
	struct bf_worker *worker = bf_worker_new(target, error);
	const struct bf_device *device;
	json_t *features, *entry;

	if (!worker)
		return -1;
	device = bf_worker_device(worker);
	features = json_array();
	for (const struct bf_word *word = bf_words_features; word->text; word++)
		if (device->features & word->value)
			json_array_append_new(features, json_string(word->text));
	entry = json_pack("{so sb so so so so}", "name", bf_json_text(device->name), "virtual",
			  bf_vnic_is_device(device->name) || bf_vnic_is_function(device->name),
			  "provider", bf_json_text(device->provider), "firmware",
			  bf_json_text(device->firmware), "summary",
			  bf_json_text(bf_worker_summary(worker)), "features", features);
	if (target->like_hardware)
		json_object_set_new(entry, "like_hardware", bf_target_like_hardware(target));
	bf_worker_free(worker);
	print_entry(entry, json, in_full);
	return 0;
}

static int list_all(unsigned seed, bool json, struct bf_error *error)
{
	char **real = bf_list_folder(DEVICE_CLASS);
	const char *name;
	int status = 0;

	for (size_t i = 0; real[i]; i++)
		print_entry(describe_unopened(real[i]), json, false);
	for (size_t i = 0; (name = bf_vnic_device_name(i)); i++) {
		struct bf_target target = { .device = name,
					    .gid_index = -1,
					    .like_hardware = seed };

		if (!strstr(name, "_peer"))
			status |= try_device(&target, json, false, error);
	}
	if (!json)
		puts(real[0] ? "\n`badflow devices -d NAME` tries a device, and shows its features."
			     : "\nThis host has no RDMA device. `badflow guest` starts one that "
			       "has rxe0.");
	bf_free_names(real);
	return status;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_settings *settings = &line->settings;
	bool json = false;
	const struct bf_option options[] = {
		{ "ib-dev", 'd', BF_OPTION_LIST, .value = &settings->devices },
		{ "ib-port", 'i', BF_OPTION_COUNT, &settings->target.port, 1, UINT8_MAX },
		{ "gid-index", 'x', BF_OPTION_COUNT, &settings->target.gid_index, 0, UINT8_MAX },
		{ "pkey-index", 0, BF_OPTION_COUNT, &settings->target.pkey_index, 0, UINT16_MAX },
		{ "peer-host", 0, BF_OPTION_TEXT, .value = &settings->target.peer_host.name },
		{ "peer-command", 0, BF_OPTION_TEXT, .value = &settings->target.peer_host.command },
		{ "peer-dev", 0, BF_OPTION_TEXT, .value = &settings->target.peer_device },
		{ "like-hardware", 0, BF_OPTION_COUNT, &settings->target.like_hardware, 1, 0 },
		{ "json", 0, BF_OPTION_FLAG, .value = &json },
		{ 0 },
	};
	int status =
		bf_options_parse(line, options, 0, error) ?: bf_options_check_peer(settings, error);

	if (!status && !settings->devices.count)
		status = list_all(settings->target.like_hardware, json, error);
	for (size_t i = 0; i < settings->devices.count && !status; i++) {
		struct bf_target target = bf_settings_target(settings, i, 1);

		status = try_device(&target, json, true, error);
	}
	return status;
}

const struct bf_command bf_command_devices = {
	.name = "devices",
	.summary = "show the real and the virtual devices, or try one",
	.help = "Usage: badflow devices [OPTION]...\n"
		"\n"
		"Lists the devices, and opens no real one. With -d it runs that device's preflight, and\n"
		"shows what it picked and measured and which features the device has.\n"
		"\n"
		"Options:\n"
		"  -d, --ib-dev DEV       the device to try; may be repeated\n"
		"  -i, --ib-port N        its port (1)\n"
		"  -x, --gid-index N      its GID (one that works)\n"
		"      --pkey-index N     its P_Key (the first of which the port is a full member)\n"
		"      --peer-host HOST   a second host for the other end, reached by ssh\n"
		"      --peer-command CMD a shell command that starts `badflow peer` there, in place of ssh\n"
		"      --peer-dev DEV     a second device for the other end; virt_efa_peer and the like\n"
		"      --like-hardware N  treat a virtual NIC as a card, whose ways seed N picks\n"
		"      --json             an object a line\n"
		"\n"
		"Examples:\n"
		"  badflow devices\n"
		"  badflow devices -d mlx5_0 -x 3\n",
	.run = run,
};
