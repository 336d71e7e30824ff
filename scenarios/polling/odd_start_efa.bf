badflow 1
# Each of libefa's ways to start a poll refuses an unknown bit, and takes no completion with it.
needs efa, model
vary sub_cqs = 1, 2
vary locking flags = locked none, single single_threaded
when sub_cqs=1: needs virtual

choose sub_cqs=$sub_cqs
open_device
queue = create_cq via=ex cq_flags=$flags
a, b = pair cq=queue
post_recv b
w = post a
settle poll=no
odd = start_poll queue unknown=comp_mask
solicited = arm_cq queue solicited_only=yes
settle
expect odd result=einval
expect solicited result=eopnotsupp
expect w status=success completions=1
