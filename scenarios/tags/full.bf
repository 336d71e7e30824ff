badflow 1
# A list takes as many tags and operations as it was made for, lap after lap, and refuses one more.
needs tag_matching
vary of = tags, operations
vary signaled = yes, no
omit of=operations signaled=no

when of=tags: shared = create_srq max_tags=3 max_ops=32
when of=operations: shared = create_srq max_tags=8 max_ops=4
repeat 5
  one = add_tag shared tag=1 signaled=$signaled
  two = add_tag shared tag=2 len=0 signaled=$signaled
  when of=tags: three = add_tag shared tag=3 syncs=2
  when of=tags: extra = add_tag shared tag=4 syncs=1
  when of=operations: extra = sync_tags shared syncs=15
  settle
  when of=operations: sync_tags shared
  settle
  remove_tag two
  when of=tags: remove_tag three
  last = remove_tag one
  settle
  expect extra result=enomem if=virtual
  expect last status=success opcode=tm_del
end
