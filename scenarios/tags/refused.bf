badflow 1
# A list needs an extended CQ and no more tags than the device has, and a basic SRQ has none.
needs tag_matching
vary fault tags via = none dev.max_tags ex, too_many dev.max_tags+1 ex, plain_cq 4 plain

queue = create_cq via=$via
made = create_srq max_tags=$tags cq=queue
basic = create_srq
sync = sync_tags basic
when fault=none: expect made result=ok
when fault!=none: expect made result=refused
expect sync result=einval
