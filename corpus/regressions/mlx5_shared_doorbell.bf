badflow 1
# Without BlueFlame all QPs share a doorbell register that has no lock, and each post rewrites its offset.
needs mlx5

open_device env_shut_up_bf=yes
a, b = pair
c, d = pair
parallel
  post a op=write
  post c op=write
end
