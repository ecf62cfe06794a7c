(* Signs, and what a polynomial step knows of its unknowns. *)

Inductive sign := Pos | Nonneg | Zero.
Definition sg s x := match s with Pos => 0 < x | Nonneg => 0 <= x | Zero => 0 = x end.
Ltac linear := clear; cbv beta iota delta [sg Rdiv]; lra.

Definition sign_plus s t := match s, t with Pos, _ | _, Pos => Pos | Zero, Zero => Zero | _, _ => Nonneg end.
Definition sign_times s t := match s, t with Zero, _ | _, Zero => Zero | Pos, Pos => Pos | _, _ => Nonneg end.
Lemma sg_plus {s t a b} : sg s a -> sg t b -> sg (sign_plus s t) (a + b).
Proof. destruct s, t; simpl; lra. Qed.
Lemma sg_times {s t a b} : sg s a -> sg t b -> sg (sign_times s t) (a * b).
Proof. destruct s, t; simpl; nra. Qed.
Lemma sg_over {s t a b} : sg s a -> sg t b -> sg (sign_times s t) (a / b).
Proof.
  intros A B. apply (sg_times A). destruct (Req_dec b 0) as [->|N]; [now rewrite Rinv_0|].
  destruct t; simpl in *; [|left|lra]; apply Rinv_0_lt_compat; lra.
Qed.
Lemma sg_square a : sg Nonneg (a * a). Proof. simpl; nra. Qed.
Lemma sg_number k : sg Pos (IZR (Zpos k)). Proof. now apply IZR_lt. Qed.
Lemma sg_multiple w {a} : sg Zero a -> sg Zero (w * a). Proof. simpl; nra. Qed.
Lemma sg_scaled k {s a} b : sg s a -> a = IZR (Zpos k) * b -> sg s b.
Proof. generalize (sg_number k). destruct s; simpl; nra. Qed.
Lemma sg_exp a : sg Pos (exp a). Proof. apply exp_pos. Qed.
Lemma sg_ln a : 1 < a -> sg Pos (ln a). Proof. intro. simpl. rewrite <- ln_1. apply ln_increasing; lra. Qed.
Lemma sg_pow n {s a} : sg s a -> sg s (a ^ S n).
Proof. intro A. induction n; [|generalize (sg_times A IHn)]; destruct s; simpl in *; lra. Qed.
Lemma sg_even n a : sg Nonneg (a ^ (2 * n)). Proof. rewrite pow_mult. apply pow_le. nra. Qed.
Lemma sg_sqrt a : sg Nonneg (sqrt a). Proof. apply sqrt_pos. Qed.
Lemma sg_sqrt_pos {a} : sg Pos a -> sg Pos (sqrt a). Proof. apply sqrt_lt_R0. Qed.
Lemma sg_weak {s a} : sg s a -> sg Nonneg a. Proof. destruct s; simpl; lra. Qed.
Lemma pos_nonzero {a} : sg Pos a -> a <> 0. Proof. simpl; lra. Qed.
Lemma times_nonzero {a b} : a <> 0 -> b <> 0 -> a * b <> 0. Proof. intros A B Z. destruct (Rmult_integral _ _ Z); auto. Qed.
Lemma factor_nonzero {a} b k : a <> 0 -> a = b * k -> b <> 0. Proof. intros A -> Z. apply A. rewrite Z. ring. Qed.

Lemma inverse_cases a : 0 <> a -> a * (1 / a) = 1. Proof. intro. field. lra. Qed.
Lemma sqrt_cases a : 0 <= a -> 0 <= sqrt a /\ sqrt a * sqrt a = a. Proof. split; [apply sqrt_pos | now apply sqrt_sqrt]. Qed.
Lemma abs_cases a : 0 <= a /\ Rabs a = a \/ a <= 0 /\ Rabs a = - a. Proof. unfold Rabs. destruct (Rcase_abs a); lra. Qed.
Lemma min_cases a b : a <= b /\ Rmin a b = a \/ b <= a /\ Rmin a b = b. Proof. unfold Rmin. destruct (Rle_dec a b); lra. Qed.
Lemma max_cases a b : a <= b /\ Rmax a b = b \/ b <= a /\ Rmax a b = a. Proof. unfold Rmax. destruct (Rle_dec a b); lra. Qed.
Lemma exp_tangent a : 1 + a <= exp a. Proof. apply exp_ineq1_le. Qed.
Lemma exp_monotone a b : a <= b -> exp a <= exp b. Proof. intros [L| ->]; [left; now apply exp_increasing | lra]. Qed.
Lemma ln_monotone a b : 0 < a -> a <= b -> ln a <= ln b. Proof. intros A [L| ->]; [left; now apply ln_increasing | lra]. Qed.
Lemma ln_tangent a : 0 < a -> ln a <= a - 1 /\ a - 1 <= a * ln a.
Proof.
  intro A. generalize (exp_tangent (ln a)) (exp_tangent (- ln a)) (Rinv_r a).
  rewrite exp_Ropp, exp_ln by easy. intros ? ? I. specialize (I ltac:(lra)). split; nra.
Qed.

Lemma power_exp a b : 0 < a -> power a b = exp (b * ln a). Proof. unfold power. destruct (Rlt_dec 0 a); lra. Qed.
Lemma power_of_zero a b : a = 0 -> 0 < b -> power a b = 0.
Proof. unfold power. destruct (Rlt_dec 0 a), (Req_EM_T b 0); lra. Qed.
Lemma power_zeroth a b : b = 0 -> power a b = 1.
Proof. intros ->. unfold power. rewrite Rmult_0_l, exp_0. destruct (Rlt_dec 0 a), (Req_EM_T 0 0); lra. Qed.
Lemma sg_power a b : sg Nonneg (power a b).
Proof. simpl. unfold power. generalize (exp_pos (b * ln a)). destruct (Rlt_dec 0 a), (Req_EM_T b 0); lra. Qed.
Lemma sg_power_pos {a} b : sg Pos a -> sg Pos (power a b). Proof. intro A. rewrite (power_exp _ _ A). apply sg_exp. Qed.
Lemma root_cases n a b : b * INR (S n) = 1 -> 0 <= a -> 0 <= power a b /\ power a b ^ S n = a.
Proof.
  intros B A. split; [apply sg_power|]. destruct A as [A| <-].
  - rewrite power_exp, <- Rpower_pow by (easy || apply exp_pos). unfold Rpower. rewrite ln_exp.
    rewrite <- (exp_ln a A) at 2. f_equal. rewrite <- Rmult_assoc, (Rmult_comm _ b), B. ring.
  - rewrite power_of_zero; [simpl; ring | easy | generalize (pos_INR (S n)); nra].
Qed.
Lemma floor_cases a : floor a <= a < floor a + 1. Proof. unfold floor. generalize (base_Int_part a). lra. Qed.
Lemma ceil_cases a : ceil a - 1 < a <= ceil a. Proof. unfold ceil. generalize (floor_cases (- a)). lra. Qed.
Lemma whole_gap a : whole a -> a <= 0 \/ 1 <= a.
Proof. intros [n ->]. destruct (Z_le_gt_dec n 0); [left | right]; apply IZR_le; lia. Qed.
Lemma whole_number n : whole (IZR n). Proof. now exists n. Qed.
Lemma whole_neg a : whole a -> whole (- a). Proof. intros [n ->]. rewrite <- opp_IZR. apply whole_number. Qed.
Lemma whole_plus a b : whole a -> whole b -> whole (a + b). Proof. intros [n ->] [m ->]. rewrite <- plus_IZR. apply whole_number. Qed.
Lemma whole_minus a b : whole a -> whole b -> whole (a - b). Proof. intros. now apply whole_plus, whole_neg. Qed.
Lemma whole_times a b : whole a -> whole b -> whole (a * b). Proof. intros [n ->] [m ->]. rewrite <- mult_IZR. apply whole_number. Qed.
Lemma whole_pow a k : whole a -> whole (a ^ k). Proof. intros [n ->]. rewrite pow_IZR. apply whole_number. Qed.
Lemma whole_floor a : whole (floor a). Proof. apply whole_number. Qed.
Lemma whole_ceil a : whole (ceil a). Proof. apply whole_neg, whole_number. Qed.
Lemma whole_abs a : whole a -> whole (Rabs a). Proof. unfold Rabs. destruct (Rcase_abs a); auto using whole_neg. Qed.
Lemma whole_min a b : whole a -> whole b -> whole (Rmin a b). Proof. now apply Rmin_case. Qed.
Lemma whole_max a b : whole a -> whole b -> whole (Rmax a b). Proof. now apply Rmax_case. Qed.
Ltac is_whole := repeat lazymatch goal with
  | _ : whole ?a |- whole ?a => assumption
  | |- whole (_ + _) => apply whole_plus | |- whole (_ * _) => apply whole_times | |- whole (_ ^ _) => apply whole_pow
  | |- whole (ceil _) => apply whole_ceil | |- whole _ => apply whole_number end.
