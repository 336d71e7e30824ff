badflow 1
# Threads may change one tag list, while another polls its operations and its messages.
needs tag_matching, model
vary other action = add "add_tag shared tag=3", poll "poll queue count=2"
vary waiting = operation, message
vary order args = add_first "", add_last "schedule=2"

queue = create_cq readers=byte_len|qp_num|tm_info side=peer
shared = create_srq max_tags=4 cq=queue side=peer
a, b = pair srq=shared
add_tag shared tag=1 signaled=yes
when waiting=message: settle
when waiting=message: post a tmh=eager tag=1 len=64
settle poll=no
parallel $args
  added = add_tag shared tag=2
  $action
end
expect added result=ok
