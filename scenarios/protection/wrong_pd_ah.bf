badflow 1
# An address handle from another PD than the QP's does not carry a datagram to the wrong place.
vary type = ud, srd
vary api = post_send, wr
vary owner = a, other
when api=wr: needs wr_api

a, b = pair type=$type
other = alloc_pd
path = create_ah pd=$owner
r = post_recv b
w = post a api=$api ah=path
settle
when owner=a: expect r status=success data=w
# Devices that copy the address into the WQE cannot tell, and others fail the request.
when owner=other: expect w completions=1
