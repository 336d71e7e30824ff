badflow 1
# A DC target has no send queue, so it refuses the sends of two threads as it does those of one.
# Only a virtual NIC lets the schedule switch inside a call.
needs dc, virtual

a, b = pair type=dc
parallel schedule=4 switches=2
  post b
  post b
end
