badflow 1
# A PD, a thread domain and a parent domain each go only after what was made from them.
needs parent_domain
vary holder create = qp "create_qp pd=parent", cq "create_cq pd=parent", \
  second "parent_domain pd=plain td=thread"

plain = alloc_pd
thread = alloc_td
parent = parent_domain pd=plain td=thread
held = $create
when holder!=second: busy_parent = destroy parent
when holder!=second: expect busy_parent result=ebusy
when holder!=second: destroy held
free_parent = destroy parent
when holder=second: busy_plain = destroy plain
when holder=second: busy_thread = destroy thread
when holder=second: expect busy_plain result=ebusy
when holder=second: expect busy_thread result=ebusy
when holder=second: destroy held
free_thread = destroy thread
free_plain = destroy plain
expect free_parent result=ok
expect free_thread result=ok
expect free_plain result=ok
