set -eu
card="${SLURMD_NODENAME-here}-${HIP_VISIBLE_DEVICES-$CUDA_VISIBLE_DEVICES}"
# mkdir fails if another test is using this card.
mkdir "busy-$card"
echo "$card" > "ran-$1"
for _ in $(seq 600); do
  if [ "$(cat ran-* | wc -l)" -ge "$2" ]; then
    exec rmdir "busy-$card"
  fi
  sleep 0.1
done
exit 1
