badflow 1
# A poll gives a tag's place back, while another thread takes the last free one or removes that tag.
needs tag_matching, model
vary waiting action = message "add_tag shared tag=2", operation "remove_tag first"
vary order args = poll_last "", poll_first "schedule=2"

queue = create_cq readers=byte_len|qp_num|tm_info side=peer
shared = create_srq max_tags=1 cq=queue side=peer
a, b = pair srq=shared
first = add_tag shared tag=1 signaled=yes
when waiting=message: settle
when waiting=message: w = post a tmh=eager tag=1 len=64
settle poll=no
parallel $args
  changed = $action
  poll queue count=2
end
settle
when waiting=operation: expect changed result=ok
when waiting=message: expect w status=success
