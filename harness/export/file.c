#include "harness/export/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/export/helpers.h"
#include "src/vnic/control.h"

#define COLUMNS 100
#define TAB_COLUMNS 8

/* Whatever its bytes, the text stays inside a comment or a string. */
static void print_text(FILE *out, const char *text)
{
	for (; *text; text++)
		fputc(isalnum((unsigned char)*text) || strchr(" _.,:;=+-|()<>'", *text) ? *text
											: '_',
		      out);
}

/* The devices of mlx5 and EFA are there without being named. */
static void print_exec(FILE *out, const struct bf_device *device)
{
	if (!bf_vnic_is_device(device->name) ||
	    device->features & (BF_BIT(BF_HAS_MLX5) | BF_BIT(BF_HAS_EFA)))
		fputs(" *   badflow exec -- ./repro", out);
	else
		fprintf(out, " *   badflow exec -d %s -- ./repro", device->name);
}

static void print_usage(FILE *out, const struct reproducer *reproducer)
{
	if (reproducer->has_two_hosts) {
		fputs(" *   ./repro server IP PORT [DEVICE [GID_INDEX]]    on the second host, "
		      "whose IP that is\n"
		      " *   ./repro client IP PORT [DEVICE [GID_INDEX]]    on the first\n",
		      out);
		return;
	}
	if (reproducer->danger) {
		print_exec(out, reproducer->device);
		fputs("\n *\n * It runs ", out);
		print_text(out, reproducer->danger);
		fputs(".\n", out);
		return;
	}
	fputs(" *   ./repro [DEVICE [GID_INDEX]]\n", out);
	if (!bf_vnic_is_device(reproducer->device->name))
		return;
	print_exec(out, reproducer->device);
	fputs("          with no hardware\n", out);
}

static void print_build(FILE *out, const char *body, bool has_mlx5, bool has_efa)
{
	bool needs_sanitizer = strstr(body, "sanitizer_reports");

	if (needs_sanitizer)
		fputs(" *\n * Build rdma-core with clang and -fsanitize=thread, but this file "
		      "without:\n"
		      " *\n *   clang -c repro.c && clang -fsanitize=thread repro.o",
		      out);
	else
		fputs(" *\n *   cc repro.c", out);
	fprintf(out, " -o repro -libverbs%s%s%s%s%s%s -ldl\n", has_mlx5 ? " -lmlx5" : "",
		has_efa ? " -lefa" : "", strstr(body, "hnsdv_") ? " -lhns" : "",
		strstr(body, "connect_iwarp") ? " -lrdmacm" : "",
		strstr(body, "locks_held") || strstr(body, "lock_cycles") ||
				strstr(body, "fork_ranges")
			? " -rdynamic"
			: "",
		strstr(body, "run_threads") ? " -pthread" : "");
}

/* `body` has the threads' functions too. */
static void print_head(FILE *out, const struct reproducer *reproducer, const char *body)
{
	const struct bf_device *device = reproducer->device;
	bool has_mlx5 = strstr(body, "mlx5dv_") || strstr(body, "devx") || strstr(body, "cancel("),
	     has_efa = strstr(body, "efadv_");

	fputs("/*\n * ", out);
	print_text(out, device->provider);
	fputs(": ", out);
	print_text(out, reproducer->title);
	fputs("\n *\n * Found by badflow with rdma-core ", out);
	print_text(out, device->library);
	fputs(bf_vnic_is_device(device->name) ? ", on a virtual NIC; not confirmed on hardware.\n"
					      : ".\n",
	      out);
	print_build(out, body, has_mlx5, has_efa);
	print_usage(out, reproducer);
	if (reproducer->threading)
		fputs(" *\n * It runs 100 times, or as often as $RUNS says, and tells how often "
		      "the defect shows.\n",
		      out);
	if (reproducer->threading == IN_LONGER_TURNS)
		fputs(" * The defect may need a switch inside a call, which only `badflow replay` "
		      "makes.\n",
		      out);
	fputs(" *\n * It crashes or exits with 1 if the defect shows, with 0 if not, and with 2 if "
	      "it cannot tell.\n */\n"
	      "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <endian.h>\n#include "
	      "<errno.h>\n#include <fcntl.h>\n"
	      "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include "
	      "<sys/mman.h>\n#include <unistd.h>\n\n"
	      "#include <infiniband/verbs.h>\n",
	      out);
	if (strstr(body, "mlx5dv_x86_"))
		fputs("#pragma GCC target(\"ssse3\")\n", out);
	if (strstr(body, "hnsdv_"))
		fputs("#include <infiniband/hnsdv.h>\n", out);
	fprintf(out, "%s%s\n", has_mlx5 ? "#include <infiniband/mlx5dv.h>\n" : "",
		has_efa ? "#include <infiniband/efadv.h>\n" : "");
}

static void print_main(FILE *out, const struct reproducer *reproducer)
{
	const struct bf_device *device = reproducer->device;
	int first = reproducer->has_two_hosts ? 4 : 1;

	fputs("\nint main(int argc, char **argv)\n{\n", out);
	if (reproducer->has_two_hosts)
		fputs("\tjoin_hosts(argc, argv);\n", out);
	fprintf(out, "\tconst char *name = argc > %d ? argv[%d] : ", first, first);
	if (reproducer->has_two_hosts && device->far.name[0]) {
		fputs("is_server ? \"", out);
		print_text(out, device->far.name);
		fputs("\" : ", out);
	}
	fputc('"', out);
	print_text(out, device->name);
	fputs("\";\n\tstruct ibv_device **device;\n\tint shows;\n\n", out);
	if (reproducer->danger)
		fputs("\tif (virtual_nic(\"manual\", 1) < 0) {\n"
		      "\t\tfputs(\"This could harm a card's other users. Run it under `badflow "
		      "exec`.\\n\", stderr);\n"
		      "\t\treturn 2;\n\t}\n",
		      out);
	fputs("\tsetvbuf(stdout, NULL, _IONBF, 0);\n", out);
	if (reproducer->threading)
		fprintf(out, "\trun_many_times(%d);\n", reproducer->threading == ALSO_FREE);
	fprintf(out, "\tgid_index = argc > %d ? atoi(argv[%d]) : 0;\n", first + 1, first + 1);
	fputs("\talarm(virtual_nic(\"manual\", 1) < 0 ? 300 : 10); /* ends a hang */\n"
	      "\tNEED(device = ibv_get_device_list(NULL));\n"
	      "\twhile (*device && strcmp(ibv_get_device_name(*device), name))\n\t\tdevice++;\n"
	      "\terrno = ENODEV;\n"
	      "\tNEED(*device && (context = ibv_open_device(*device)));\n",
	      out);
	if (reproducer->has_two_hosts)
		fprintf(out, "\texchange_ports(%d);\n", (int)bf_get(&device->limits, BF_F_PORT));
	fputs(reproducer->is_leak
		      ? "\tfor (int i = 0; i < 20; i++)\n\t\tscenario();\n\tlong before = "
			"resources();\n"
			"\tfor (int i = 0; i < 20; i++)\n\t\tscenario();\n\tshows = resources() >= "
			"before + 20;\n"
		      : "\tshows = scenario();\n",
	      out);
	fputs("\tputs(shows ? \"The defect shows.\" : \"The defect does not "
	      "show.\");\n\t_exit(shows);\n}\n",
	      out);
}

/*
 * The space at which to break a line that is too long: after a comma or a bar, and before any
 * string or comment. Returns `length` if the line fits or has no such place.
 */
static size_t break_point(const char *line, size_t length, size_t column)
{
	size_t last = length, code = strcspn(line, "\"/\n");

	for (size_t i = 0; i < length; i++) {
		if (i && i < code && line[i] == ' ' && strchr(",|", line[i - 1]))
			last = i;
		column += line[i] == '\t' ? TAB_COLUMNS : 1;
		if (column > COLUMNS)
			return last;
	}
	return length;
}

static void print_wrapped(FILE *out, const char *text)
{
	for (; *text; text += *text == '\n') {
		int indent = strspn(text, "\t") + 1;
		size_t length = strcspn(text, "\n"), part = break_point(text, length, 0);

		while (part < length) {
			fprintf(out, "%.*s\n%.*s", (int)part, text, indent, "\t\t\t\t");
			text += part + 1;
			length -= part + 1;
			part = break_point(text, length, (size_t)indent * TAB_COLUMNS);
		}
		fprintf(out, "%.*s\n", (int)length, text);
		text += length;
	}
}

#define TURN_START "\tif (host_turn("

/* Returns the body with one more tab within each host's turn, for the caller to free. */
static char *indent_turns(const char *body)
{
	bool is_in_turn = false;
	size_t size;
	char *text;
	FILE *out = bf_text_open(&text, &size);

	for (int length; (length = (int)(strchrnul(body, '\n') - body)) || *body;
	     body += length + !!body[length]) {
		is_in_turn &= strncmp(body, "\t}\n", 3) != 0;
		fprintf(out, "%s%.*s\n", is_in_turn && length ? "\t" : "", length, body);
		is_in_turn |= !strncmp(body, TURN_START, strlen(TURN_START));
	}
	bf_text_close(out);
	return text;
}

void export_file(FILE *out, const struct reproducer *reproducer)
{
	size_t length;
	char *rest, *body;
	FILE *text = bf_text_open(&rest, &length);

	fprintf(text, "\n%s", reproducer->variables);
	print_wrapped(text, reproducer->functions);
	fputs("\nstatic int scenario(void)\n{\n", text);
	body = indent_turns(reproducer->body);
	print_wrapped(text, body);
	free(body);
	fputs("}\n", text);
	print_main(text, reproducer);
	bf_text_close(text);
	body = bf_format("%s%s", reproducer->functions, reproducer->body);
	print_head(out, reproducer, body);
	free(body);
	export_helpers(out, rest, reproducer->threading != ONE_THREAD, reproducer->has_two_hosts);
	fputs(rest, out);
	free(rest);
}
