badflow 1
# Handles that are opened by one file are one XRC domain.
needs xrc, loopback
vary second args = same "file=1 oflags=none", again file=1, other file=2, nameless ""

first = open_xrcd file=1 oflags=creat|excl
taken = open_xrcd file=1 oflags=creat|excl
absent = open_xrcd file=3 oflags=none
domain = open_xrcd $args
shared = create_srq xrcd=first
foreign = create_srq xrcd=domain
a, b = pair type=xrc srq=shared
post_recv foreign
w = post a srq=foreign
settle
number = get_srq_num foreign
expect taken result=refused
expect absent result=refused
expect number srq_num=foreign.srq_num
when second=same|again: expect w status=success
when second=other|nameless: expect w status!=success
