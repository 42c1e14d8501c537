#!/bin/sh
# usage: sbatch --array=I count.sbatch MANIFEST RUN TASKS
#SBATCH --job-name=sensemill-count
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --requeue
exec "${SENSEMILL:-sensemill}" count --manifest "$1" --run "$2" --of "$3" --task "$SLURM_ARRAY_TASK_ID" \
    --threads "$SLURM_CPUS_PER_TASK"
