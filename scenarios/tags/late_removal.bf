badflow 1
# The removal of a tag that a message has taken fails, and any other frees its place.
needs tag_matching, model
vary taken = no, yes
vary signaled = yes, no

shared = create_srq max_tags=1 side=peer
a, b = pair srq=shared
repeat 3
  buffer = add_tag shared
  settle
  when taken=yes: post a tag=1
  settle poll=no
  removal = remove_tag buffer signaled=$signaled
  settle
  when taken=yes signaled=yes: expect removal status=tm_err
  when taken=no signaled=yes: expect removal status=success opcode=tm_del
  when taken=yes: expect buffer status=success
  when taken=no: expect buffer result=ok completions=0
end
