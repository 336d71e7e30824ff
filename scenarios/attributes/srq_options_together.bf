badflow 1
# An SRQ that is created in a parent domain with several options has each of them.
needs model, mlx5
vary kind type args = basic rc via=ex, xrc xrc "xrcd=domain cq=queue", tags rc "max_tags=5 max_ops=3 cq=queue"
vary commands = methods, written
when commands=written: needs virtual
when kind=tags: needs tag_matching

choose commands=$commands
open_device env_srq_signature=yes
parent = parent_domain allocator=own domain_flags=pd_context
domain = open_xrcd
queue = create_cq via=ex
shared = create_srq pd=parent max_wr=9 max_sge=1 $args
a, b = pair type=$type pd=parent srq=shared sig_all=yes
repeat 4: r = post_recv shared
modify_srq shared limit=2
seen = query_srq shared
repeat 4: w = post a flags=none
settle
expect seen limit=2 max_wr>=9
expect w status=success completions=4
expect r status=success completions=4
