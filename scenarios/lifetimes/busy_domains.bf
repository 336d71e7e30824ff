badflow 1
# Thread, parent and XRC domains outlive whatever was made in them.
needs parent_domain, xrc
vary victim = thread, parent, xrc_domain

thread = alloc_td
parent = parent_domain td=thread
xrc_domain = open_xrcd
create_srq xrcd=xrc_domain
a = create_qp pd=parent
b = create_qp side=peer
connect a b
refusal = destroy $victim
w = post a op=write
settle
expect refusal result=ebusy
expect w status=success data=w
