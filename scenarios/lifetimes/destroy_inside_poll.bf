badflow 1
# Inside a poll session that takes no lock, the QP of the completion just read can be destroyed or reset, and the next completion is still right.
needs rc, cq_ex
vary what line = nothing "", destroy "destroy a", reset "modify_qp a state=reset"
vary first = 1, 2

c = create_cq via=ex cq_flags=single_threaded
a, b = pair cq=c
x, y = pair cq=c
repeat $first: post a op=write
settle poll=no
w = post x op=write
settle poll=no
start_poll c
$line
next_poll c
end_poll c
settle
expect w status=success completions=1
