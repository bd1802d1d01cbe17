# shellcheck shell=bash
# Made by: gcbench generate bash
_gcbench() {
    local line=${COMP_LINE:0:COMP_POINT} words flag='' offers=''
    local word=${line##*[[:space:]]}
    read -ra words <<<"${line%"$word"}"
    COMPREPLY=()
    [[ $line != *' -- '* ]] || return 0
    case $word in
    --*=*) flag=${word%%=*} word=${word#*=} ;;
    -*) flag=flags-of-${words[1]-} ;;
    *) flag=${words[-1]} ;;
    esac
    [[ ${#words[@]} -gt 1 || $line == *[[:space:]]-* ]] || flag=commands
    case $flag in
    commands) offers='run list report compare gate tune curve soak exec memory record check-malloc check-worker generate' ;;
    --alloc | --baseline | --candidate) offers='system bdwgc jemalloc mimalloc tcmalloc scudo tbb musl pool copying jvm art worker tlsf' ;;
    --format) offers='text classic json csv markdown html jmh gbench bencher svg' ;;
    --metric) offers='time cpu rss kept-rss pause collections latency' ;;
    --interleave) offers='auto off' ;;
    --mode) offers='ss avgt thrpt sample' ;;
    --time-unit) offers='ns us ms s' ;;
    --key) offers='stable identity' ;;
    --grow) offers='step double' ;;
    --workload) offers='all classic binary-trees mutate handoff cache churn growth buffers fragment burst thread-exit sharing zeroed serve replay' ;;
    --preset) offers='modern boehm 0xbench' ;;
    flags-of-list) offers='--target= --bundle= --target-dir= --quiet --help --version' ;;
    flags-of-report) offers='--confidence= --format= --output= --time-unit= --details --quiet --help --version' ;;
    flags-of-compare) offers='--confidence= --metric= --report-only --threshold= --format= --output= --time-unit= --details --quiet --help --version' ;;
    flags-of-gate) offers='--alloc= --baseline= --candidate= --workload= --preset= --live= --trace= --command= --command-name= --suite= --input= --prepare= --conclude= --load= --ready= --score= --show-output --ignore-failure --check-output --threads= --interleave --warmup= --iterations= --iteration-time= --warmup-time= --max-time= --confidence= --metric= --min-rounds= --max-rounds= --history= --calibrate --report-only --threshold= --timeout= --memory-limit= --cpus= --seed= --no-jitter --wrapper= --gc-log --fail-fast --target= --bundle= --target-dir= --format= --output= --time-unit= --details --quiet --help --version --stretch-depth= --long-lived-depth= --array-size= --min-depth= --max-depth= --depth-step= --holes= --depth= --subtrees= --tree-depth= --share= --cycles= --garbage= --producers= --consumers= --queue-length= --trees= --key= --statements= --requests= --rows= --slots= --buffers= --max-size= --step= --grow= --min-size= --fill-size= --keep-one-in= --turns= --idle= --lanes= --generations= --writers= --blocks= --block-size= --writes= --pairs= --rate= --span= --sessions=' ;;
    flags-of-tune) offers='--alloc= --workload= --preset= --live= --trace= --input= --prepare= --conclude= --load= --ready= --score= --show-output --ignore-failure --check-output --threads= --interleave --warmup= --iterations= --iteration-time= --warmup-time= --max-time= --max-pause= --confidence= --metric= --timeout= --memory-limit= --cpus= --seed= --no-jitter --wrapper= --gc-log --target= --bundle= --target-dir= --format= --output= --time-unit= --details --quiet --help --version --stretch-depth= --long-lived-depth= --array-size= --min-depth= --max-depth= --depth-step= --holes= --depth= --subtrees= --tree-depth= --share= --cycles= --garbage= --producers= --consumers= --queue-length= --trees= --key= --statements= --requests= --rows= --slots= --buffers= --max-size= --step= --grow= --min-size= --fill-size= --keep-one-in= --turns= --idle= --lanes= --generations= --writers= --blocks= --block-size= --writes= --pairs= --rate= --span= --sessions=' ;;
    flags-of-curve) offers='--alloc= --workload= --preset= --live= --trace= --input= --prepare= --conclude= --load= --ready= --score= --show-output --ignore-failure --check-output --threads= --forks= --warmup= --iterations= --iteration-time= --warmup-time= --max-time= --confidence= --metric= --timeout= --memory-limit= --cpus= --seed= --no-jitter --wrapper= --gc-log --target= --bundle= --target-dir= --format= --output= --time-unit= --details --quiet --help --version --stretch-depth= --long-lived-depth= --array-size= --min-depth= --max-depth= --depth-step= --holes= --depth= --subtrees= --tree-depth= --share= --cycles= --garbage= --producers= --consumers= --queue-length= --trees= --key= --statements= --requests= --rows= --slots= --buffers= --max-size= --step= --grow= --min-size= --fill-size= --keep-one-in= --turns= --idle= --lanes= --generations= --writers= --blocks= --block-size= --writes= --pairs= --rate= --span= --sessions=' ;;
    flags-of-soak) offers='--alloc= --workload= --preset= --live= --trace= --input= --prepare= --conclude= --load= --ready= --show-output --ignore-failure --threads= --duration= --confidence= --timeout= --memory-limit= --cpus= --seed= --no-jitter --wrapper= --gc-log --target= --bundle= --target-dir= --format= --output= --time-unit= --details --quiet --help --version --stretch-depth= --long-lived-depth= --array-size= --min-depth= --max-depth= --depth-step= --holes= --depth= --subtrees= --tree-depth= --share= --cycles= --garbage= --producers= --consumers= --queue-length= --trees= --key= --statements= --requests= --rows= --slots= --buffers= --max-size= --step= --grow= --min-size= --fill-size= --keep-one-in= --turns= --idle= --lanes= --generations= --writers= --blocks= --block-size= --writes= --pairs= --rate= --span= --sessions=' ;;
    flags-of-exec) offers='--alloc= --command= --command-name= --suite= --input= --prepare= --conclude= --load= --ready= --score= --show-output --ignore-failure --check-output --forks= --interleave --warmup= --iterations= --precision= --max-time= --confidence= --metric= --timeout= --memory-limit= --cpus= --seed= --wrapper= --gc-log --fail-fast --dry-run --target= --bundle= --target-dir= --format= --output= --time-unit= --details --quiet --help --version' ;;
    flags-of-memory) offers='--alloc= --input= --prepare= --conclude= --load= --ready= --show-output --ignore-failure --interleave --max-time= --duration= --max-slowdown= --confidence= --timeout= --memory-limit= --cpus= --seed= --wrapper= --gc-log --target= --bundle= --target-dir= --format= --output= --time-unit= --details --quiet --help --version' ;;
    flags-of-record) offers='--input= --prepare= --conclude= --load= --ready= --show-output --ignore-failure --timeout= --target= --bundle= --target-dir= --output= --quiet --help --version' ;;
    flags-of-check-malloc) offers='--alloc= --confidence= --timeout= --memory-limit= --cpus= --seed= --wrapper= --target= --bundle= --target-dir= --format= --output= --time-unit= --details --quiet --help --version' ;;
    flags-of-check-worker) offers='--timeout= --quiet --help --version' ;;
    flags-of-generate) offers='--target= --bundle= --target-dir= --quiet --help --version' ;;
    flags-of-*) offers='--alloc= --workload= --preset= --live= --trace= --threads= --forks= --interleave --warmup= --iterations= --iteration-time= --warmup-time= --precision= --max-time= --mode= --confidence= --metric= --timeout= --memory-limit= --cpus= --seed= --no-jitter --wrapper= --counters --gc-log --fail-fast --dry-run --target= --bundle= --target-dir= --format= --output= --time-unit= --details --quiet --help --version --stretch-depth= --long-lived-depth= --array-size= --min-depth= --max-depth= --depth-step= --holes= --depth= --subtrees= --tree-depth= --share= --cycles= --garbage= --producers= --consumers= --queue-length= --trees= --key= --statements= --requests= --rows= --slots= --buffers= --max-size= --step= --grow= --min-size= --fill-size= --keep-one-in= --turns= --idle= --lanes= --generations= --writers= --blocks= --block-size= --writes= --pairs= --rate= --span= --sessions=' ;;
    esac
    mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" \
        -W "$offers" -- "${word##*,}")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}
complete -o default -F _gcbench gcbench
