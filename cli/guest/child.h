/* The processes that a guest needs. None outlives its parent. */
#ifndef BF_CLI_GUEST_CHILD_H
#define BF_CLI_GUEST_CHILD_H

#include <sys/types.h>

/* Where a child finds what it is handed. */
#define BF_FIRST_HANDED 3

/* As fork. The child has the descriptors as 3, 4 and so on, and no input. */
pid_t bf_fork_tied(int death_signal, int *descriptors, int count);

/* The same for a child that prints to `console`, and gets no signals from the terminal. */
pid_t bf_fork_detached(int console, int *descriptors, int count);

/* As fork, for a child that keeps all descriptors. */
pid_t bf_fork_mortal(void);

/* These two do as a shell does. */
void bf_become_command(char *const *arguments) __attribute__((noreturn));
int bf_shell_status(int wait_status);

/* Waits for it too. */
void bf_kill_child(pid_t child);

#endif
