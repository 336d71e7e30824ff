badflow 1
# An object whose destroy the kernel refuses goes on working, and can be destroyed later.
needs virtual
vary object need = a "", b "", mr "", srq srq, ah !infiniband, mw mw2, mkey mkey, cq "", pd "", xrcd xrc
vary context choices errno = new "eager=no" ebusy, old "cqe_version_0=yes commands=written" eio
needs $need

choose $choices
open_device
pd = alloc_pd
cq = create_cq
when object=srq: srq = create_srq pd=pd
when object=xrcd: xrcd = open_xrcd
when object=ah: ah = create_ah pd=pd
when object=mw: mw = alloc_mw pd=pd
when object=mkey: mkey = create_mkey pd=pd
when object=pd|cq|srq|xrcd: choose fail_destroy=1 fail_errno=$errno
when object=pd|cq|srq|xrcd: refused = destroy $object
when object=srq: a, b = pair pd=pd cq=cq srq=srq
when object=ah: a, b = pair pd=pd cq=cq type=ud
when object!=srq|ah: a, b = pair pd=pd cq=cq
mr = reg_mr pd=pd
when object=srq: repeat 2: r = post_recv srq
when object!=srq: repeat 2: r = post_recv b
early = post a
settle poll=no
when object!=pd|cq|srq|xrcd: choose fail_destroy=1 fail_errno=$errno
when object!=pd|cq|srq|xrcd: refused = destroy $object
when object=mw: bound = post_bind b mw=mw mr=mr
when object=mkey: bound = post_mkey a mkey=mkey
when object=xrcd: create_srq pd=pd xrcd=xrcd
when object=ah: late = post a ah=ah
when object!=ah: late = post a sge=mr:0:64
settle
expect refused result=$errno
expect early status=success
expect late status=success
expect r status=success completions=2
when object=mw|mkey: expect bound status=success
when object!=pd|cq|srq|xrcd: again = destroy $object
when object!=pd|cq|srq|xrcd: expect again result=ok
