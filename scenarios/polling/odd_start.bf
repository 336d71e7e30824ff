badflow 1
# A poll that is started with an unknown bit is refused, takes no completion, and leaves the CQ unlocked.
needs cq_ex
vary locking flags = locked none, single single_threaded
when locking=single: needs mlx5
needs !rxe, !siw

queue = create_cq via=ex cq_flags=$flags
a, b = pair cq=queue
post_recv b
w = post a
settle poll=no
odd = start_poll queue unknown=comp_mask
settle
expect odd result=einval
expect w status=success completions=1
