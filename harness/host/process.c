/* What concerns this process and its machine, and no device. */
#include "harness/host/host.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "harness/host/watchers.h"
#include "src/util/files.h"

/* The variables that change what the libraries do. */
static const char *const setting_prefixes[] = { "MLX5_", "EFA_", "RDMAV_", "IBV_" };

/* Both let a context send what no ordinary user could: raw packets and privileged commands. */
static const int dropped_capabilities[] = { CAP_SYS_RAWIO, CAP_NET_RAW };

static json_t *library_settings(void)
{
	json_t *settings = json_object();

	for (char **entry = environ; *entry; entry++) {
		const char *equals = strchr(*entry, '=');

		for (size_t i = 0; equals && i < BF_COUNT(setting_prefixes); i++)
			if (bf_starts_with(*entry, setting_prefixes[i]))
				json_object_set_new(settings,
						    BF_PATH("%.*s", (int)(equals - *entry), *entry),
						    json_string(equals + 1));
	}
	return settings;
}

static json_t *system_name(void)
{
	FILE *file = fopen("/etc/os-release", "re");
	char line[256];
	char name[256] = "unknown";

	if (file) {
		while (fgets(line, sizeof(line), file))
			if (sscanf(line, "PRETTY_NAME=\"%255[^\"]", name) == 1)
				break;
		fclose(file);
	}
	return json_string(name);
}

static json_t *memlock_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return json_null();
	return json_integer(limit.rlim_cur);
}

json_t *bf_host_facts(void)
{
	struct utsname names = { 0 };
	long long tainted = 0;

	uname(&names);
	bf_read_number("/proc/sys/kernel/tainted", &tainted);
	return json_pack("{s:o?, s:s, s:s, s:o?, s:i, s:b, s:o, s:I, s:o}", "host",
			 json_string(names.nodename), "kernel", names.release, "machine",
			 names.machine, "system", system_name(), "cpus",
			 (int)sysconf(_SC_NPROCESSORS_ONLN), "guest", bf_host_is_guest(), "memlock",
			 memlock_limit(), "tainted", (json_int_t)tainted, "environment",
			 library_settings());
}

int bf_host_drop_capabilities(struct bf_error *error)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets))
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "capget: %s", strerror(errno));
	for (size_t i = 0; i < BF_COUNT(dropped_capabilities); i++) {
		int capability = dropped_capabilities[i];
		struct __user_cap_data_struct *set = &sets[CAP_TO_INDEX(capability)];

		/* Root would regain it by exec. Others may not do this, and do not need to. */
		prctl(PR_CAPBSET_DROP, capability, 0, 0, 0);
		set->effective &= ~CAP_TO_MASK(capability);
		set->permitted &= ~CAP_TO_MASK(capability);
		set->inheritable &= ~CAP_TO_MASK(capability);
	}
	if (syscall(SYS_capset, &header, sets))
		return bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "cannot drop CAP_SYS_RAWIO and CAP_NET_RAW: %s", strerror(errno));
	return 0;
}

bool bf_host_is_guest(void)
{
	const char *value = getenv("BADFLOW_GUEST");

	return value && !strcmp(value, "1");
}
