badflow 1
# Threads may list the devices at once.

parallel
  x = list_devices
  y = list_devices
end
expect x result=ok list_matches=1
expect y result=ok list_matches=1
