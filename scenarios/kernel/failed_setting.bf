badflow 1
# A setting that the kernel refuses has the kernel's errno, and can be made afterwards.
needs virtual
vary call need statement = moderation moderation "modify_cq a", attach multicast "attach_mcast a", \
  detach multicast "detach_mcast a", counter counters "update_counter c tally_value=5"
vary commands errno = methods ebusy, written eperm
omit call=counter commands=written
needs $need

choose commands=$commands
open_device
a, b = pair type=ud
when call=detach: attach_mcast a
when call=counter: c = create_counter
choose fail_command=1 fail_errno=$errno
refused = $statement
again = $statement
r = post_recv a
post b
settle
expect refused result=$errno
expect again result=ok
expect r status=success
