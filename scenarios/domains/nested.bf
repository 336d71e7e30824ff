badflow 1
# A parent domain stands for its PD in another, and a CQ takes no plain PD for one.
needs parent_domain, cq_ex
vary case = nested, inner_goes, plain_pd
when case!=plain_pd: needs mlx5

plain = alloc_pd
inner = parent_domain pd=plain
outer = parent_domain pd=inner
when case=plain_pd: q = create_cq pd=plain
when case=plain_pd: expect q result=refused if=mlx5
when case=plain_pd: expect q result=refused if=efa
when case=inner_goes: destroy inner
when case!=plain_pd: a, b = pair pd=outer
when case=plain_pd: a, b = pair pd=inner
memory = reg_mr pd=plain
post_recv b
w = post a sge=memory:0:64
settle
expect w status=success
