badflow 1
# A counter is attached before RTR, for kinds that have none yet, and goes only after its QP.
needs counters
vary state result = reset ok, init ok, rtr einval, rts einval

first = create_counter
second = create_counter
a, b = pair state=$state
one = attach_counter a counter=first counted=send|recv
overlap = attach_counter a counter=second counted=recv|write
other = attach_counter a counter=second counted=write
when state=reset|init: busy = destroy first
destroy a
choose fail_destroy=1
destroy second
gone = destroy first
expect one result=$result
expect other result=$result
expect overlap result=refused
when state=reset|init: expect busy result=ebusy
expect gone result=ok
