badflow 1
# What is made in a parent domain works with what is made in its PD.
needs parent_domain, loopback
vary object need = mr write, window mw2, ah ud, mkey mkey, memcpy memcpy
needs $need

plain = alloc_pd
thread = alloc_td
parent = parent_domain pd=plain td=thread domain_flags=pd_context
when object=mr|window|mkey: a, b = pair pd=plain
when object=ah: a, b = pair pd=plain type=ud
when object=memcpy: a, b = pair pd=parent
memory = reg_mr pd=parent
when object=mr: w = post a op=write remote=memory:0
when object=window: window = alloc_mw pd=parent
when object=window: post_bind b mw=window mr=memory
when object=mkey: key = create_mkey pd=parent
when object=mkey: post_mkey b mkey=key sge=memory:0:64
settle
when object=window: w = post a op=write remote=window:0
when object=mkey: w = post a op=write remote=key:0
when object=ah: address = create_ah pd=parent
when object=ah: post_recv b
when object=ah: w = post a ah=address
when object=memcpy: w = post_memcpy a to=memory:0
settle
expect w status=success
