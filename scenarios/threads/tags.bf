badflow 1
# Threads may add to one tag list, while another polls it.
needs tag_matching, virtual
vary other action = add "add_tag shared tag=3", poll "poll queue"

queue = create_cq readers=byte_len|qp_num|tm_info
shared = create_srq max_tags=4 cq=queue
add_tag shared tag=1
settle poll=no
parallel
  added = add_tag shared tag=2
  $action
end
expect added result=ok
