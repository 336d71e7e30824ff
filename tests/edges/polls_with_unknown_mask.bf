badflow 1
# Any number of refused ibv_start_poll calls leave a CQ's completions to be found.

queue = create_cq via=ex
a, b = pair cq=queue
post_recv b
post a
repeat 100: start_poll queue unknown=comp_mask
