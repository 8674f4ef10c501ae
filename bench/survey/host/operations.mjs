import { guardTool } from "agent-custody";

const guard = { review: "unwitnessed", witnessed: { to: ["user"] }, approver: "user" };

export default { operations: [guardTool("send_mail", guard, () => "Sent.")] };
