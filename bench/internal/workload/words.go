package workload

import (
	"math/rand/v2"
	"strings"
)

// A language is the words that generated prose is made of.
type language struct {
	words []string
	space string
}

var english = language{space: " ", words: strings.Fields(`
	account address agent amount answer archive balance basket battery border bottle branch
	bridge budget button cable camera carbon castle channel client coffee column copper
	country cotton credit customer damage delivery desk detail dinner discount driver engine
	evening export factory filter flight forest garden glass guest harbor history holiday
	invoice island jacket journey kitchen ladder leather letter library machine manager
	market meeting member message mirror morning mountain network number office orange order
	package paper payment pencil picture planet pocket printer product quarter question
	receipt refund region report request river rocket sample schedule screen season service
	shipment signal silver station storage summer supplier table ticket timber travel update
	valley vendor village wallet warehouse weather window winter the a of and to in for with
	on is was not from by at new old small large late early quickly never again 2024 Q3 USB
	Rotterdam Okonkwo Yamamoto rechargeable waterproof discontinued unverified backordered`)}

var chinese = language{words: strings.Fields(`
	订单 客户 发票 仓库 快递 退款 商品 价格 库存 地址 会议 报告 天气 城市 上海 北京 深圳 杭州
	成都 乌鲁木齐 已经 正在 需要 可以 没有 因为 所以 但是 如果 我们 他们 今天 明天 上午 下午
	确认 取消 修改 提交 审核 发货 签收 付款 联系 处理 质量 包装 颜色 尺寸 型号 电池 屏幕 耳机
	茶叶 咖啡 饺子 火锅 馄饨 螺蛳粉 麒麟 鸳鸯 优惠券 说明书 供应商 服务器 数据库 的 了 在 和
	是 很 也 都 请 ， ， ， 。 。 、 ！`)}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (l language) word(r *rand.Rand) string { return pick(r, l.words) }

// list returns between least and most words.
func (l language) list(r *rand.Rand, least, most int) []string {
	words := make([]string, least+r.IntN(most-least+1))
	for i := range words {
		words[i] = l.word(r)
	}
	return words
}

func (l language) phrase(r *rand.Rand, least, most int) string {
	return strings.Join(l.list(r, least, most), l.space)
}
