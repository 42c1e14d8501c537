#!/bin/sh
# usage: sbatch merge.sbatch MANIFEST RUN
#SBATCH --job-name=sensemill-merge
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --requeue
exec "${SENSEMILL:-sensemill}" merge --manifest "$1" --run "$2" --threads "$SLURM_CPUS_PER_TASK"
