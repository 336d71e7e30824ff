badflow 1
# A tag operation on a full queue takes the CQ's lock under the SRQ's, and a poll takes them the other way round.
needs tag_matching, virtual

queue = create_cq readers=tm_info
shared = create_srq max_tags=8 max_ops=1 cq=queue
repeat 8: sync_tags shared
settle poll=no
parallel schedule=25 switches=1
  sync_tags shared
  poll queue
end
