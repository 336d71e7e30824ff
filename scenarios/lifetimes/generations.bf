badflow 1
# However often an EFA QP's number has been used, the QP gets its own completions and none of the last one's.
needs efa, model
vary cq = plain, ex
vary left = sends, receives
vary earlier = 1, 2, 17

choose reuse_qpn=yes long_ids=no
open_device
queue = create_cq via=$cq
repeat $earlier
	old = create_qp cq=queue
	destroy old
end
a, b = pair cq=queue
when left=sends: repeat 2: post_recv b
when left=sends: repeat 2: post a
when left=receives: repeat 2: post_recv a
when left=receives: repeat 2: post b
settle poll=no
destroy a
c, d = pair cq=queue
there = post_recv d
back = post_recv c
w = post c len=40
answer = post d len=24
settle
expect w status=success completions=1
expect there data=w
expect back status=success completions=1 byte_len=24 data=answer
