badflow 1
# An SRQ whose destroy was refused as busy still holds its PD, and its CQ if it has one.
needs model, srq
vary kind args = basic "", tags "max_tags=4 cq=queue"
when kind=tags: needs tag_matching

domain = alloc_pd
queue = create_cq via=ex
shared = create_srq pd=domain $args
user = create_qp srq=shared
busy = destroy shared
destroy user
busy_pd = destroy domain
when kind=tags: busy_cq = destroy queue
free_srq = destroy shared
free_cq = destroy queue
free_pd = destroy domain
expect busy result=ebusy
expect busy_pd result=ebusy
when kind=tags: expect busy_cq result=ebusy
expect free_srq result=ok
expect free_cq result=ok
expect free_pd result=ok
