# Each step in the source of JStorm and of Apache Storm. Model-translated.

"In the source of %s": "%v 源码中的位置"
"The original differs": "原版的不同之处"
"refuses an id that is taken": "拒绝已被占用的 id"
"records the parallelism hint and json_conf": "记录并发度和 json_conf"
"makes the StormTopology that is sent": "生成要发送的 StormTopology"
"asks each component for its output streams": "向每个组件询问它的输出 stream"
"adds it if a bolt is stateful": "有 bolt 是有状态的就加入它"
"JStorm's builder accepts a parallelism below 1, and adds no checkpoint spout. In both, stormtui follows Apache Storm's builder.":
  "JStorm 的 TopologyBuilder 接受小于 1 的并发度，也不加入 checkpoint spout。这两点 stormtui 都遵循 Apache Storm。"
"lays storm.options over the submit map": "用 storm.options 覆盖提交的配置"
"reads the defaults and storm.yaml": "读取默认配置和 storm.yaml"
"turns the conf into the text that is sent": "把配置转成要发送的文本"
"generates the digest and its payload": "生成 digest 及其 payload"
"JStorm's client does not send its storm.yaml: nimbus has its own. It generates no ZooKeeper credentials, which are Apache Storm's.":
  "JStorm 的客户端不发送自己的 storm.yaml：nimbus 有自己的一份。它也不生成 ZooKeeper 凭证，那是 Apache Storm 的做法。"
"Storm's client does not send its storm.yaml: Nimbus has its own.":
  "Storm 的客户端不发送自己的 storm.yaml：Nimbus 有自己的一份。"
"makes a folder in the inbox": "在 inbox 中建一个目录"
"opens a file in the inbox": "在 inbox 中打开一个文件"
"appends one piece of the jar": "追加 jar 包的一段"
"closes the file": "关闭文件"
"JStorm uploads a jar, after asking nimbus whether the name is alive. A refused upload stays in the inbox for an hour.":
  "JStorm 先询问 nimbus 是否有同名拓扑存活，再上传 jar 包。提交被拒绝后，上传的文件会在 inbox 中保留一小时。"
"Storm uploads a jar, after asking Nimbus whether the name is allowed. A refused upload stays in the inbox for an hour.":
  "Storm 先询问 Nimbus 该名称是否可用，再上传 jar 包。提交被拒绝后，上传的文件会在 inbox 中保留一小时。"
"allows letters, digits, dot, dash and underscore": "只允许字母、数字、点、连字符和下划线"
"refuses dots, slashes, backslashes and colons": "拒绝点、斜杠、反斜杠和冒号"
"JStorm sets no limit on the length, and lets the name \"..\" pass.":
  "JStorm 不限制长度，连名称 \"..\" 也能通过。"
"refuses a name that is alive": "拒绝仍然存活的名称"
"looks for the name under /topology": "在 /topology 下查找该名称"
"JStorm looks only once, before it takes its lock. stormtui looks again once the name is reserved.":
  "JStorm 只在加锁之前检查一次。stormtui 在占用名称之后还会再检查一次。"
"Storm keeps its topologies under /storms, not /topology.":
  "Storm 把拓扑保存在 /storms 下，而不是 /topology。"
"gives the pending ids; the spelling is the original's": "返回提交中的 id；原版就是这样拼写的"
"gives the counter": "返回计数器"
"joins name, counter and seconds": "拼接名称、计数器和秒数"
"looks again later, under submitLock": "稍后在 submitLock 内再检查一次"
"JStorm writes nothing to ZooKeeper here: its pending list is a map in nimbus's memory, beside the counter and under one lock. /pending, /claims and /counter are stormtui's own. JStorm also tests by substring, so a pending wordcount blocks count.":
  "JStorm 在这一步不写 ZooKeeper：它的 pending 列表是 nimbus 内存中的一个 map，和计数器由同一把锁保护。/pending、/claims 和 /counter 是 stormtui 自己的节点。另外 JStorm 按子串比较，所以提交中的 wordcount 会挡住 count。"
"Storm has no pending list, and its counter is in Nimbus's memory. /pending, /claims and /counter are stormtui's own.":
  "Storm 没有 pending 列表，计数器在 Nimbus 的内存中。/pending、/claims 和 /counter 是 stormtui 自己的节点。"
"settles the ackers and merges the Kryo settings": "确定 acker 数，合并 Kryo 配置"
"writes topology.tasks into each json_conf": "把 topology.tasks 写入每个 json_conf"
"limits the hint by topology.max.task.parallelism":
  "用 topology.max.task.parallelism 限制并发度"
"ends with the numbers of workers and ackers": "最后校验 worker 数和 acker 数"
"checks the ids of components and streams": "校验组件和 stream 的 id"
"refuses a spout that has inputs": "拒绝带有输入的 spout"
"JStorm does not check the wiring: an unknown source, stream or field passes here, and fails later in a worker.":
  "JStorm 不校验连接关系：不存在的上游组件、stream 或字段在这里都能通过，之后才在 worker 中出错。"
"checks the type and range of each known key": "校验每个已知配置项的类型和范围"
"checks the ids, and refuses a spout that has inputs": "校验 id，拒绝带有输入的 spout"
"checks every source, stream and grouping field": "校验每个上游组件、stream 和分组字段"
"applies the cluster's limits on workers and executors":
  "应用集群对 worker 数和 executor 数的限制"
"Storm checks the conf earlier, before it gives out an id.": "Storm 校验配置更早，在生成 id 之前。"
"writes stormcode.ser and stormconf.ser to nimbus/stormdist/<id>":
  "把 stormcode.ser 和 stormconf.ser 写入 nimbus/stormdist/<id>"
"moves the jar there from the inbox": "把 jar 包从 inbox 移到那里"
"JStorm has no /code node: supervisors download from nimbus's disk. It undoes nothing: if a later step fails, these files stay until a sweep.":
  "JStorm 没有 /code 节点：supervisor 从 nimbus 的磁盘下载。它不做任何回滚：后面的步骤失败时，这些文件会留到下一次清理。"
"puts the jar, the conf and the topology in the blob store": "把 jar 包、配置和拓扑放入 BlobStore"
"waits until enough Nimbuses have a copy": "等待足够多的 Nimbus 拿到副本"
"Storm has no /code node: supervisors download from the blob store. It undoes nothing: if a later step fails, the blobs stay until a cleanup.":
  "Storm 没有 /code 节点：supervisor 从 BlobStore 下载。它不做任何回滚：后面的步骤失败时，这些 blob 会留到下一次清理。"
"writes /taskbeats, then /tasks": "先写 /taskbeats，再写 /tasks"
"reads the topology back from disk": "从磁盘读回拓扑"
"adds the acker, the topology master and __system":
  "加入 acker、topology master 和 __system"
"numbers bolts, then spouts, from 1": "从 1 开始编号，先 bolt 后 spout"
"JStorm numbers the bolts, and then the spouts, in the hash order of their ids, so its task ids may differ from these. stormtui sorts them by id. JStorm undoes nothing: if assign fails, both nodes stay until a sweep.":
  "JStorm 先给 bolt、再给 spout 编号，同类按组件 id 的哈希顺序，所以它的 task id 可能与这里不同。stormtui 按 id 排序。JStorm 不做任何回滚：assign 失败时，这两个节点会留到下一次清理。"
"cuts each component's tasks into executors": "把每个组件的 task 划分给 executor"
"numbers the tasks from 1, by component id": "按组件 id 从 1 开始给 task 编号"
"adds the ackers and the other system bolts": "加入 acker 和其他系统 bolt"
"Storm has no /tasks node: whoever needs the numbers works them out again from the topology.":
  "Storm 没有 /tasks 节点：需要编号时就根据拓扑重新计算。"
"queues an event, and waits up to 300 s": "把事件放入队列，最多等待 300 秒"
"takes the event, on the queue's own thread": "在队列自己的线程中处理该事件"
"writes /assignments": "写入 /assignments"
"finds the live supervisors and free ports": "找出存活的 supervisor 和空闲端口"
"picks the slots": "挑选 slot"
"picks a worker for each task": "为每个 task 挑选 worker"
"JStorm has no /slots node: it works the free ports out from all the assignments. It breaks ties in hash order, where stormtui takes the first slot.":
  "JStorm 没有 /slots 节点：它根据所有分配结果算出空闲端口。各项都相同时它按哈希顺序选择，而 stormtui 取第一个 slot。"
"runs on a timer, and writes /assignments": "由定时器触发，写入 /assignments"
"picks the slots, and a worker for each executor": "挑选 slot，并为每个 executor 挑选 worker"
"Storm assigns after the submission has returned, so a shortage of slots never refuses it. It has no /slots node.":
  "Storm 在提交返回之后才分配，所以 slot 不足不会导致提交被拒绝。它没有 /slots 节点。"
"writes /topology": "写入 /topology"
"writes /assignments_bak": "写入 /assignments_bak"
"wakes, and takes the id out of the pending map": "被唤醒，把 id 从 pending map 中移除"
"In JStorm these are separate writes. After a failure at any step it frees the pending name and undoes nothing, and a submission that timed out may still start.":
  "在 JStorm 中这些是分开的几次写入。任何一步失败后，它只释放提交中的名称，不做任何回滚；超时的提交之后仍可能启动。"
"writes the status to /storms": "把状态写入 /storms"
"Storm does this before it assigns, and keeps no backup of an assignment.":
  "Storm 在分配之前就做这一步，而且不备份分配结果。"
"Storm lets other punctuation pass here, and fails later, when the name becomes part of a blob's key.":
  "Storm 在这里放过其他标点，等名称成为 blob 的 key 的一部分时才失败。"
