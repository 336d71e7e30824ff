/* Takes out of a text what would identify a site. */
#ifndef BF_HARNESS_RESULTS_SCRUB_H
#define BF_HARNESS_RESULTS_SCRUB_H

/*
 * Replaces the hosts (names joined by commas), IP addresses, GIDs, GUIDs, MAC addresses and home
 * folders. The caller frees the result.
 */
char *bf_scrub(const char *text, const char *hosts);

#endif
