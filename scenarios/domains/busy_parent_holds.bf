badflow 1
# A parent domain whose destroy was refused still holds its PD and its thread domain, and still works.
needs parent_domain, model
vary holder create = cq create_cq, qp create_qp
vary refusals = 1, 2

plain = alloc_pd
thread = alloc_td
parent = parent_domain pd=plain td=thread
held = $create pd=parent
repeat $refusals: busy = destroy parent
busy_plain = destroy plain
busy_thread = destroy thread
destroy held
still_plain = destroy plain
still_thread = destroy thread
again = $create pd=parent
destroy again
free_parent = destroy parent
free_thread = destroy thread
free_plain = destroy plain
expect busy result=ebusy
expect busy_plain result=ebusy
expect busy_thread result=ebusy
expect still_plain result=ebusy
expect still_thread result=ebusy
expect again result=ok
expect free_parent result=ok
expect free_thread result=ok
expect free_plain result=ok
